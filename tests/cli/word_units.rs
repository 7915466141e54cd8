//! Models of lemmas, of lemmas with their part of speech, and of Japanese.

use polysem::Model;
use polysem::corpus::Tokenizer;

use crate::shell::Shell;

/// Sentences of `form:lemma:tag` tokens.
const SENTENCES: [&str; 7] = [
    "She:she:PRON looked:look:VERB at:at:ADP him:he:PRON .:.:PUNCT",
    "They:they:PRON look:look:VERB at:at:ADP the:the:DET otters:otter:NOUN",
    "The:the:DET look:look:NOUN was:be:AUX well-known:well-known:ADJ",
    "We:we:PRP saw:see:VBD the:the:DT saw:saw:NN",
    "He:he:PRON does:do:AUX n't:not:PART walk:walk:VERB",
    "The:the:DET otter:otter:NOUN 's:'s:PART pups:pup:NOUN ran:run:VERB",
    "They:they:PRON swim:swim:VERB",
];

/// Rows of `form,tag,subtag,lemma`.
const JAPANESE_WORDS: &str = "川獺,名詞,一般,川獺 鰻,名詞,一般,鰻 手,名詞,一般,手 紙,名詞,一般,紙 \
    手紙,名詞,一般,手紙 が,助詞,格助詞,が を,助詞,格助詞,を 食べ,動詞,自立,食べる \
    食べる,動詞,自立,食べる 出し,動詞,自立,出す た,助動詞,*,た 。,記号,句点,。 、,記号,読点,、";
const JAPANESE_TEXT: &str = "川獺が鰻を食べた。川獺が手を出した。\nラッコが、手紙を出した\n";

fn create_treebank() -> Shell {
    let mut text = String::new();
    for sentence in SENTENCES {
        for (id, token) in (1..).zip(sentence.split(' ')) {
            let (form_and_lemma, tag) = token.rsplit_once(':').unwrap();
            // A Penn tag is an XPOS.
            let is_penn = sentence.contains("VBD");
            let [upos, xpos] = if is_penn { ["_", tag] } else { [tag, "_"] };
            let columns = form_and_lemma.replace(':', "\t");
            text += &format!("{id}\t{columns}\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n");
        }
        text.push('\n');
    }
    let shell = Shell::new();
    shell.write("pond.conllu", text.repeat(30));
    shell
}

/// Writes a dictionary in which every word has the same cost.
fn write_dictionary(shell: &Shell, name: &str, format_features: fn(&str, &str) -> String) {
    std::fs::create_dir(shell.path(name)).unwrap();
    let mut lexicon = String::new();
    for row in JAPANESE_WORDS.split(' ') {
        let (form, features) = row.split_once(',').unwrap();
        let (tag, lemma) = features.rsplit_once(',').unwrap();
        lexicon += &format!("{form},0,0,10,{}\r\n", format_features(tag, lemma));
    }
    shell.write(&format!("{name}/words.csv"), lexicon);
    shell.write(&format!("{name}/matrix.def"), "1 1\n0 0 0\n");
    let characters =
        "DEFAULT 0 0 1\nSPACE 0 1 0\nKATAKANA 1 1 0\n0x0020 SPACE\n0x30A1..0x30FF KATAKANA\n";
    shell.write(&format!("{name}/char.def"), characters);
    // The tag is 名詞 in EUC-JP.
    let rows = ["DEFAULT", "SPACE", "KATAKANA"]
        .map(|category| [category.as_bytes(), b",0,0,99,\xcc\xbe\xbb\xec,*\n"].concat());
    shell.write(&format!("{name}/unk.def"), rows.concat());
}

fn create_japanese_corpus() -> Shell {
    let shell = Shell::new();
    write_dictionary(&shell, "ipadic", |tag, lemma| format!("{tag},*,*,*,*,{lemma},*,*"));
    shell.write("pond.txt", JAPANESE_TEXT);
    shell
}

fn count_model(shell: &Shell, arguments: &str) -> Model {
    shell.run(&format!("count {arguments} -o out.psm"));
    Model::open(shell.path("out.psm")).unwrap()
}

fn list_words(model: &Model) -> String {
    Vec::from_iter(model.words().iter()).join(" ")
}

fn tokenize(model: &Model, text: &str) -> String {
    Tokenizer::for_model(model).tokenize(text).join(" ")
}

#[test]
fn lemma_model_analyzes_inflected_text() {
    let shell = create_treebank();
    let model = count_model(&shell, "pond.conllu --unit lemma");
    for (text, expected) in [
        ("She looked at him.", "she look at he"),
        ("We saw the saw", "we see the saw"),
        ("The otter’s pup doesn't run", "the otter 's pup do not run"),
        ("Well-known herons walked", "well-known herons walk"),
    ] {
        assert_eq!(tokenize(&model, text), expected);
    }
    assert_eq!(model.lookup_word("Ran").unwrap(), model.lookup_word("run").unwrap());
    shell.run("count pond.conllu --lemmas -o alias.psm");
    assert_eq!(shell.read("alias.psm"), shell.read("out.psm"));
}

#[test]
fn lemma_pos_model_resolves_queries_and_word_lists() {
    let shell = create_treebank();
    shell.write("stop.txt", "The\nlook/NOUN\n");
    let model = count_model(&shell, "pond.conllu --unit lemma-pos");
    assert_eq!(
        tokenize(&model, "They look at the look"),
        "they/PRON look/VERB at/ADP the/DET look/NOUN"
    );
    for query in ["see/VERB", "see", "See/verb"] {
        assert_eq!(&model.words()[model.lookup_word(query).unwrap()], "see/VERB");
    }
    shell.assert_fails("senses look --model out.psm", r#"did you mean "look/VERB""#);

    let copy = count_model(&create_treebank(), "pond.conllu --unit lemma-pos");
    shell.run("count pond.conllu --unit lemma-pos --vocab-file out.psm -o fixed.psm");
    assert_eq!(Model::open(shell.path("fixed.psm")).unwrap().words(), copy.words());
    shell.run("count pond.conllu --unit lemma-pos --stop-words stop.txt -o stop.psm");
    let stopped = Model::open(shell.path("stop.psm")).unwrap();
    let actual = ["the/DET", "look/NOUN", "look/VERB"].map(|word| stopped.words().contains(word));
    assert_eq!(actual, [false, false, true]);
    assert_eq!(tokenize(&stopped, "a zebra, the look"), "a zebra the look/NOUN");
}

#[test]
fn tag_and_induce_find_inflected_forms() {
    let shell = create_treebank();
    shell.run("count pond.conllu --unit lemma-pos -o out.psm");
    let arguments = "tag look/VERB --model out.psm --min-score -1";
    let [output, _] =
        shell.run_with_input(0, arguments, "She looked at him\nThe look was well-known\n");
    assert_eq!(Vec::from_iter(output.lines().map(|line| line.starts_with('0'))), [false, true]);
    shell.write("table.tsv", "word\tsentence\nrun\tThe pups ran\nsee/VERB\tWe saw otters\n");
    let output = shell.run("induce table.tsv --model out.psm");
    let forms = Vec::from_iter(output.lines().map(|line| line.split('\t').nth(1).unwrap()));
    assert_eq!(forms, ["form", "ran", "saw"]);
}

#[test]
fn merge_sums_forms_and_rejects_other_units() {
    let shell = create_treebank();
    shell.write(
        "other.conllu",
        "1\tOtters\totter\tNOUN\t_\t_\t_\t_\t_\t_\n2\tswam\tswim\tVERB\t_\t_\t_\t_\t_\t_\n",
    );
    shell.run("count pond.conllu --unit lemma-pos -o first.psm");
    shell.run("count other.conllu --unit lemma-pos -o second.psm");
    shell.run("count other.conllu --unit lemma -o lemmas.psm");
    shell.run("merge first.psm second.psm -o sum.psm");
    let actual = Model::open(shell.path("sum.psm")).unwrap();
    let expected = count_model(&shell, "pond.conllu other.conllu --unit lemma-pos");
    assert!(actual.forms().unwrap().iter_keys().eq(expected.forms().unwrap().iter_keys()));
    shell.assert_fails("merge first.psm lemmas.psm -o bad.psm", "the option unit is");
}

#[test]
fn count_rejects_a_unit_that_the_corpus_lacks() {
    let shell = create_treebank();
    shell.write(
        "untagged.conllu",
        shell.read_text("pond.conllu").replace("\tNOUN", "\tQ1").replace("\tVERB", "\tQ1"),
    );
    shell.assert_fails("count untagged.conllu --unit lemma-pos -o out.psm", "such as \"Q1\"");
    shell.assert_fails("count pond.conllu --unit form --lemmas -o out.psm", "lemma or lemma-pos");
}

#[test]
fn dictionary_gives_forms_lemmas_and_tags() {
    let shell = create_japanese_corpus();
    write_dictionary(&shell, "unidic", |tag, lemma| {
        format!("{tag},\"a,b\",*,*,*,*,{lemma}-gloss{}", ",*".repeat(9))
    });
    write_dictionary(&shell, "juman", |tag, lemma| format!("{tag},*,*,{lemma},*,*"));
    let truncated_row = b"\xe3\x81,0,0,1,x,*,*,*,*,*,*\n".to_vec();
    shell.write(
        "juman/words.csv",
        [shell.read("juman/words.csv").repeat(2), truncated_row].concat(),
    );
    let lemmas = "が た を 出す 川獺 ラッコ 手 手紙 食べる 鰻";
    let tagged = "が/ADP た/AUX を/ADP 出す/VERB 川獺/NOUN ラッコ/NOUN 手/NOUN 手紙/NOUN 食べる/VERB 鰻/NOUN";
    for (arguments, expected) in [
        ("ipadic", lemmas),
        ("unidic", lemmas),
        ("juman", lemmas),
        ("ipadic --unit form", "が た を 出し 川獺 ラッコ 手 手紙 食べ 鰻"),
        ("ipadic --unit lemma-pos", tagged),
    ] {
        let model = count_model(&shell, &format!("pond.txt --dictionary {arguments}"));
        assert_eq!(list_words(&model), expected);
    }
}

#[test]
fn japanese_model_answers_without_the_dictionary() {
    let shell = create_japanese_corpus();
    shell.write("decomposed.txt", JAPANESE_TEXT.replace('が', "か\u{3099}").replace('\n', "\r\n"));
    let model = count_model(&shell, "decomposed.txt --dictionary ipadic");
    std::fs::remove_dir_all(shell.path("ipadic")).unwrap();
    assert_eq!(
        tokenize(&model, "カモメか\u{3099}手紙を、3手を食べた！"),
        "カモメ が 手紙 を 手 を 食べる た"
    );
    let occurrence = model.occurrence_index().unwrap().unwrap().locate(10).unwrap().unwrap();
    assert_eq!(&occurrence.text[occurrence.span], "出し");
}

#[test]
fn dictionary_counts_do_not_depend_on_blocks() {
    let shell = create_japanese_corpus();
    shell.write("long.txt", JAPANESE_TEXT.replace('\n', "。").repeat(4000));
    let model = count_model(&shell, "long.txt --dictionary ipadic --stop-at sentence");
    assert_eq!(model.words().len(), 10);
    assert_eq!(model.counts().unwrap().get("川獺", "た").unwrap(), 8000.0);
}

#[test]
fn count_rejects_a_malformed_dictionary() {
    for (file, contents, message) in [
        ("words.csv", "a,0,0,1,x,*,*,*,*,*,a,*,*\nb,0\n", "words.csv, line 2: expected a form"),
        ("words.csv", "a,0,0,1,x,y\n", "line 1: expected the features"),
        ("words.csv", "a,7,0,1,x,*,*,*,*,*,a,*,*\n", "invalid dictionary"),
        ("words.csv", "", "ipadic: "),
        ("matrix.def", "", "matrix.def: the file is empty"),
        ("char.def", "", "invalid dictionary"),
        ("unk.def", "DEFAULT,0,0,1,x,y\n", "char.def, line 2: expected one of"),
        ("char.def", "DEFAULT 0 0 16", "a length up to 15"),
        ("char.def", "DEFAULT 0 0 1\n0x20 DEFAULT KANA", "line 2: expected a range"),
    ] {
        let shell = create_japanese_corpus();
        shell.write(&format!("ipadic/{file}"), contents);
        shell.assert_fails("count pond.txt --dictionary ipadic -o out.psm", message);
    }
    let shell = create_japanese_corpus();
    shell.assert_fails("count pond.txt --dictionary . -o out.psm", "MeCab's source files");
}

#[test]
fn form_table_omits_rare_forms_and_stop_words() {
    let shell = Shell::new();
    let mut text = String::new();
    for form in ('一'..).take(200) {
        text += &format!("{form}\t{form}\n").repeat(7);
    }
    for (form, lemma, frequency) in [
        ("が", "が", 9),
        ("秘密", "秘密", 6),
        ("隠し", "隠す", 6),
        ("盗ん", "盗む", 6),
        ("川獺", "川獺", 5),
        ("山田", "山田", 4),
    ] {
        text += &format!("{form}\t{lemma}\n").repeat(frequency);
    }
    shell.write("a.vrt", text);
    shell.write("stop.txt", "が\n秘密\n隠す\n盗ん\n");
    let arguments = "a.vrt --columns word,lemma --unit lemma --vocab 10 --stop-words stop.txt";
    let model = count_model(&shell, arguments);
    let forms = model.forms().unwrap().iter().map(|entry| entry.form);
    let actual = Vec::from_iter(forms.filter(|form| *form == "が" || form.chars().count() > 1));
    assert_eq!(actual, ["が", "川獺"]);
}

#[test]
fn merge_drops_the_form_table_if_a_shard_has_none() {
    let shell = create_treebank();
    shell.write("other.conllu", shell.read("pond.conllu"));
    let old_model = count_model(&shell, "other.conllu --unit lemma --keep-text 0").with_forms(None);
    old_model.save(shell.path("old.psm"), &polysem::Progress::default()).unwrap();
    shell.run("count pond.conllu --unit lemma -o new.psm");
    let [_, log] = shell.run_with_input(0, "merge new.psm old.psm -o sum.psm", "");
    assert!(log.contains("old.psm has no form table"), "{log}");
    assert!(Model::open(shell.path("sum.psm")).unwrap().forms().is_none());
}

#[test]
#[ignore = "needs Debian's mecab-ipadic"]
fn ipadic_gives_lemmas_and_parts_of_speech() {
    let shell = Shell::new();
    let text = "猫が魚を食べた。\n犬は速く走る。\n";
    shell.write("a.txt", text);
    let model =
        count_model(&shell, "a.txt --dictionary /usr/share/mecab/dic/ipadic --unit lemma-pos");
    assert_eq!(
        tokenize(&model, text),
        "猫/NOUN が/ADP 魚/NOUN を/ADP 食べる/VERB た/AUX 犬/NOUN は/ADP 速い/ADJ 走る/VERB"
    );
}
