//! `count --phrases`, and the versions of the token rules.

use std::collections::BTreeMap;

use polysem::Model;
use polysem::corpus::Tokenizer;

use crate::shell::Shell;

/// Runs `count`, and returns the frequency of each word.
#[track_caller]
fn count_frequencies(shell: &Shell, arguments: &str) -> BTreeMap<String, u64> {
    shell.run(&format!("count {arguments} -o out.psm"));
    let model = Model::open(shell.path("out.psm")).unwrap();
    let frequencies = model.frequencies().iter().map(|&frequency| frequency as u64);
    model.words().iter().map(String::from).zip(frequencies).collect()
}

#[track_caller]
fn count_words(shell: &Shell, arguments: &str) -> String {
    Vec::from_iter(count_frequencies(shell, arguments).into_keys()).join("|")
}

fn copy_token_cases() -> Shell {
    let shell = Shell::new();
    shell.write("italics.txt", include_bytes!("../cases/corpora/italics.txt"));
    shell.write("turkish.txt", include_bytes!("../cases/corpora/turkish.txt"));
    shell.write("french.txt", include_bytes!("../cases/corpora/french.txt"));
    shell
}

#[test]
fn count_handles_emphasis_dotted_i_and_elision() {
    let shell = copy_token_cases();
    assert_eq!(count_frequencies(&shell, "italics.txt")["very"], 2);
    assert_eq!(count_frequencies(&shell, "french.txt")["eau"], 3);
    shell.write("stop.txt", "l\nd\nun\nune\n");
    assert_eq!(
        count_words(&shell, "french.txt --stop-words stop.txt"),
        "claire|eau|est|froide|verre"
    );
    assert_eq!(count_frequencies(&shell, "turkish.txt")["ilk"], 2);
    assert_eq!(shell.run("words İstanbul -m out.psm"), shell.run("words istanbul -m out.psm"));
}

#[test]
fn a_model_keeps_its_token_rules() {
    let shell = copy_token_cases();
    shell.run("count french.txt turkish.txt --tokens words-v1 -o old.psm");
    shell.run("words İstanbul -m old.psm");
    let released_model = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v2/model.psm");
    for path in [shell.path("old.psm"), released_model.into()] {
        let tokenizer = Tokenizer::for_model(&Model::open(path).unwrap());
        assert_eq!(tokenizer.tokenize("_L'eau_"), ["_l'eau_"]);
    }
    shell.run("count italics.txt -o new.psm");
    shell.assert_fails("merge old.psm new.psm -o sum.psm", "older token rules");
    shell.run("count italics.txt --tokens words-v1 -o new.psm");
    shell.run("merge old.psm new.psm -o sum.psm");
}

#[test]
fn count_reads_phrase_lists_in_every_layout() {
    let shell = Shell::new();
    shell.write("a.txt", "Mother-in-law: HOT DOG, hot, dog. Côte d’Ivoire\n");
    for (name, list) in [
        ("plain.txt", "\u{feff}Hot  Dog\r\n# hot dog stand\r\n\r\nmother-in-law\r\nCôte d'Ivoire"),
        ("counts.tsv", "phrase\tcount\nhot_dog\t3\nmother_in_law\t2\ncôte_d'ivoire\t1\n"),
        ("counts.CSV", "phrase,count\n\"hot dog\",3\nmother in law,2\ncôte d'ivoire,1\n"),
    ] {
        shell.write(name, list);
        let words = count_words(&shell, &format!("a.txt --phrases {name}"));
        assert_eq!(words, "côte d' ivoire|dog|hot|hot dog|mother in law", "{name}");
    }
    let model = Model::open(shell.path("out.psm")).unwrap();
    for (query, expected) in
        [("Hot dog", "hot dog"), ("hot_dog", "hot dog"), ("Côte d’Ivoire", "côte d' ivoire")]
    {
        assert_eq!(&model.words()[model.lookup_word(query).unwrap()], expected);
    }
    // A phrase is in the vocabulary however rare it is.
    assert_eq!(
        count_words(&shell, "a.txt --phrases plain.txt --vocab 1"),
        "côte d' ivoire|hot dog|mother in law"
    );
}

#[test]
fn count_reports_phrases_that_have_no_effect() {
    let shell = Shell::new();
    shell.write("a.txt", "World War 2 in St. Louis\n");
    shell.write("list.txt", "World War 2\nSt. Louis\n");
    let [_, log] = shell.run_with_input(0, "count a.txt --phrases list.txt -o a.psm", "");
    assert!(
        log.contains("2 of the 2 phrases are not in the model, such as \"World War 2\""),
        "{log}"
    );
    assert_eq!(
        count_words(&shell, "a.txt --phrases list.txt --tokens whitespace"),
        "St. Louis|World War 2|in"
    );
    shell.write("words.txt", "war\nworld\n");
    shell.assert_fails("count a.txt --phrases words.txt -o b.psm", "several words");
    shell.assert_fails("count a.txt --phrases a.psm -o b.psm", "a.psm: the model has no phrases");
    shell.assert_fails("count a.txt --phrases auto --contexts dependencies -o b.psm", "--phrases");
}

#[test]
fn count_learns_phrases_from_standard_input_and_shares_them_with_shards() {
    let shell = Shell::new();
    shell.write("a.txt", "We have been in New York. J'ai.\n".repeat(5));
    shell.write("b.txt", "York is not new, nor is it in New York.\n");
    shell.run_with_input(0, "count - --phrases auto -o sample.psm", shell.read("a.txt"));
    let expected = count_frequencies(&shell, "a.txt b.txt --phrases sample.psm");
    assert_eq!(
        [expected["new york"], expected["york"], expected["been"], expected["ai"]],
        [6, 1, 5, 5]
    );
    for options in ["--phrases sample.psm", "--phrases auto --vocab-file sample.psm"] {
        shell.run(&format!("count a.txt {options} -o a.psm"));
        shell.run(&format!("count b.txt {options} -o b.psm"));
        shell.run("merge a.psm b.psm -o sum.psm");
        let sum = Model::open(shell.path("sum.psm")).unwrap();
        assert_eq!(sum.frequencies()[sum.lookup_word("new york").unwrap() as usize], 6.0);
        assert_eq!(Tokenizer::for_model(&sum).tokenize("In New York"), ["in", "new york"]);
    }
    shell.run("count b.txt -o b.psm");
    shell.assert_fails("merge a.psm b.psm -o sum.psm", "other phrases");
}

/// Returns CoNLL-U in which *hot dogs* has two senses.
fn generate_treebank() -> String {
    let topics = [
        ["bun", "onion", "grill", "relish", "mustard", "stand"],
        ["ski", "slope", "stunt", "jump", "snow", "flip"],
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for index in 0..600 {
        let mut words = Vec::from_iter((0..8).map(|_| rng.choice(topics[index % 2]).unwrap()));
        if index % 3 == 0 {
            words.splice(4..4, ["Hot", "dogs"]);
        }
        for (id, form) in (1..).zip(words) {
            let (lemma, tag) = match form {
                "Hot" => ("hot", "ADJ"),
                "dogs" => ("dog", "NOUN"),
                _ => (form, "NOUN"),
            };
            text += &format!("{id}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t_\n");
        }
        text.push('\n');
    }
    text
}

#[test]
fn senses_and_tag_find_a_phrase_of_any_unit() {
    let shell = Shell::new();
    shell.write("a.conllu", generate_treebank());
    shell.write("list.txt", "hot dog\nhot dogs\n");
    shell.write(
        "lines.txt",
        "bun grill hot dogs onion\nski snow Hot-dogs stunt\nbun hot, dogs onion\n",
    );
    for (unit, phrase) in [("form", "hot_dogs"), ("lemma", "hot_dog"), ("lemma-pos", "hot_dog")] {
        shell.run(&format!("count a.conllu --unit {unit} --phrases list.txt -o a.psm"));
        let senses = shell.run(&format!("senses {phrase} -m a.psm"));
        assert!(senses.contains("[Hot dogs]"), "{senses}");
        let labels = shell.run_json(&format!("tag {phrase} lines.txt -m a.psm"));
        let [food, stunt, absent] = [0, 1, 2].map(|line| labels[line]["sense"].as_u64().unwrap());
        assert!(food > 0 && stunt > 0 && food != stunt && absent == 0, "{labels:?}");
    }
}

#[test]
fn phrase_of_whitespace_tokens_does_not_cross_a_sentence_end() {
    let shell = Shell::new();
    shell.write("list.txt", "hot dog\n");
    let mut vertical = String::new();
    let mut treebank = String::new();
    for sentence in [["very", "hot"], ["dog", "barks"], ["hot", "dog"]] {
        for (id, form) in (1..).zip(sentence) {
            vertical += &format!("{form}\tX\n");
            treebank += &format!("{id}\t{form}\t_\tX\t_\t_\t_\t_\t_\t_\n");
        }
        vertical.push('\n');
        treebank.push('\n');
    }
    for (name, contents) in [("a.vrt", vertical), ("a.conllu", treebank)] {
        shell.write(name, contents);
        let arguments = format!("{name} --phrases list.txt --tokens whitespace --stop-at document");
        assert_eq!(count_words(&shell, &arguments), "barks|dog|hot|hot dog|very", "{name}");
    }
}

#[test]
fn lookup_word_finds_an_inflected_phrase() {
    let shell = Shell::new();
    shell.write("a.conllu", generate_treebank());
    shell.write("list.txt", "hot dog\n");
    for unit in ["lemma", "lemma-pos"] {
        shell.run(&format!("count a.conllu --unit {unit} --phrases list.txt -o {unit}.psm"));
        let model = Model::open(shell.path(&format!("{unit}.psm"))).unwrap();
        for query in ["hot dogs", "Hot-dogs", "hot_dogs"] {
            assert_eq!(&model.words()[model.lookup_word(query).unwrap()], "hot dog");
        }
        assert!(model.lookup_word("hot buns").is_err());
    }
}

#[test]
fn tagged_label_with_a_space_is_not_a_phrase() {
    let shell = Shell::new();
    shell.write("a.vrt", "eat\tVERB\teat\nice cream\tNOUN\tice cream\n");
    let arguments = "a.vrt --columns word,tag,lemma --unit lemma-pos";
    assert_eq!(count_words(&shell, arguments), "eat/VERB|ice cream/NOUN");
    shell.assert_fails(&format!("count {arguments} --phrases out.psm -o b.psm"), "no phrases");
}
