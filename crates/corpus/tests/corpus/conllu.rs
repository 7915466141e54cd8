//! Sentences, edges and triples from CoNLL-U.

use std::sync::{Arc, Mutex};

use polysem_corpus::conllu::{
    ConlluReader, ConlluSummary, TripleOptions, for_each_dependency, read_triples,
    starts_like_conllu,
};
use polysem_io::InputBlock;
use polysem_io::{Observer, Progress, Result, Source};

pub const PLAIN: TripleOptions =
    TripleOptions { prepositions: false, pronouns: false, keep_case: false, skip_bad: false };
pub const PREPOSITIONS: TripleOptions = TripleOptions { prepositions: true, ..PLAIN };
pub const SKIP_BAD: TripleOptions = TripleOptions { skip_bad: true, ..PLAIN };

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Observer for Warnings {
    fn start_stage(&self, _: &str, _: Option<u64>) {}
    fn advance(&self, _: u64) {}
    fn add_results(&self, _: u64) {}
    fn warn(&self, message: &str) {
        self.0.lock().unwrap().push(message.to_owned());
    }
}

fn get_case_source(name: &str) -> Source {
    format!("{}/../../tests/cases/conllu/{name}.conllu", env!("CARGO_MANIFEST_DIR")).into()
}

/// Returns CoNLL-U for words written as `lemma/UPOS/head/relation`, with an optional `/XPOS`.
pub fn format_sentence(words: &str) -> String {
    let format_line = |(id, word): (usize, &str)| {
        let fields: Vec<_> = word.split('/').chain(["_"]).collect();
        let [lemma, upos, head, relation, xpos, ..] = fields[..] else { panic!("{word}") };
        format!("{id}\t{lemma}\t{lemma}\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t_\n")
    };
    (1..).zip(words.split_whitespace()).map(format_line).collect::<String>() + "\n"
}

/// Returns the triples joined by `; `, the summary and the warnings.
pub fn read_source(
    source: Source,
    options: TripleOptions,
) -> Result<(String, ConlluSummary, Vec<String>)> {
    let warnings = Arc::new(Warnings::default());
    let progress = Progress::new(warnings.clone());
    let mut actual = Vec::new();
    let reader = source.open()?.into_text(&progress)?;
    let summary = read_triples(reader, &options, &progress, |words| actual.push(words.join(" ")))?;
    Ok((actual.join("; "), summary, warnings.0.lock().unwrap().clone()))
}

fn extract_triples(words: &str, options: TripleOptions) -> String {
    read_source(Source::text(format_sentence(words)), options).unwrap().0
}

#[track_caller]
pub fn assert_triples(options: TripleOptions, examples: &[(&str, &str)]) {
    for (words, expected) in examples {
        assert_eq!(extract_triples(words, options), *expected, "{words}");
    }
}

pub fn extract_edges(words: &str) -> Vec<String> {
    let text = format_sentence(words);
    let mut edges = Vec::new();
    let mut reader = ConlluReader::new(InputBlock::from_whole_file("text", &text));
    let sentence = reader.next_sentence().unwrap().unwrap();
    for_each_dependency(sentence, |head, dependent, relation| {
        let [head, dependent] = [head, dependent].map(|word| sentence.words[word].lemma);
        edges.push(format!("{head} {relation} {dependent}"));
    });
    edges
}

#[test]
fn read_triples_matches_the_case_files() {
    for (name, expected) in [
        ("plain", "otter eat eel; heron stalk newt"),
        ("no_last_blank_line", "otter eat eel; heron stalk newt"),
        ("empty_node", "otter eat eel"),
        ("ud1_labels", "otter eat eel"),
        ("passive", "otter eat eel"),
        ("conj_objects", "otter eat eel; otter eat frog; mink eat eel; mink eat frog"),
        (
            "conj_verbs",
            "heron catch newt; otter eat eel; mink dig den; mink chase vole; vole dig den; \
             owl hunt shrew",
        ),
        ("space_hash_no_lemma", "#otters eat eel"),
    ] {
        assert_eq!(read_source(get_case_source(name), PLAIN).unwrap().0, expected, "{name}");
    }
    assert_eq!(read_source(get_case_source("passive"), PREPOSITIONS).unwrap().0, "otter eat eel");
}

#[test]
fn read_triples_reports_or_skips_malformed_sentences() {
    let location = "bad_head.conllu, line 5: the head is 9";
    assert!(
        read_source(get_case_source("bad_head"), PLAIN).unwrap_err().to_string().contains(location)
    );
    let (actual, summary, warnings) = read_source(get_case_source("bad_head"), SKIP_BAD).unwrap();
    assert_eq!(actual, "heron stalk newt");
    assert_eq!([summary.sentences, summary.words, summary.skipped], [1, 3, 1]);
    assert!(warnings[0].contains(location) && warnings[1].ends_with("skipped: 1"));

    let valid = format_sentence("otter/NOUN/2/nsubj swim/VERB/0/root");
    for (text, message) in [
        (format_sentence("a/X/2/dep b/X/1/dep"), "line 2: the heads form a cycle"),
        (format_sentence("a/X/_/_ b/X/_/_"), "line 1: the sentence has _ for a head"),
        (format_sentence("a/X/0/root b/X/one/dep"), "line 2: the head \"one\""),
        (valid.replace('\t', " "), "line 1: CoNLL-U has 10 columns"),
        (valid.replace("\n2\t", "\n3\t"), "line 2: the ID is \"3\""),
        ("\n".to_owned(), "line 1: the file is empty"),
        ("# text = Otters swim\n".to_owned(), "there is no valid sentence"),
    ] {
        let error = read_source(Source::text(text), PLAIN).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let unparsed =
        read_source(Source::text(format_sentence("a/X/_/_")), SKIP_BAD).unwrap_err().to_string();
    assert!(unparsed.ends_with("there is no valid sentence"), "{unparsed}");
}

#[test]
fn read_triples_accepts_whitespace_and_comment_variants() {
    let sentence = format_sentence("otter/NOUN/2/nsubj eat/VERB/0/root eel/NOUN/2/obj");
    let token = "1-2\tottereat\t_\t_\t_\t_\t_\t_\t_\t_\n";
    for text in [
        sentence.repeat(2).replace('\n', "\r\n"),
        format!("\u{feff}{sentence}\u{feff}# joined\n{sentence}"),
        sentence.replace("\n\n", "\n").repeat(2),
        format!("{token}{sentence}").replace("\n\n", "\n").repeat(2),
        format!("\n\n{sentence} \t\n\n{token}{sentence}# the end"),
        sentence.repeat(2).replace("_\n", "_\t\n"),
        sentence.repeat(2).replace("\t_\t_\n", "\t\t\n"),
        sentence.repeat(2).replace("\n3\t", "\n# a note\n3\t"),
    ] {
        let (actual, summary, _) = read_source(Source::text(&text), PLAIN).unwrap();
        assert_eq!((&actual[..], summary.words), ("otter eat eel; otter eat eel", 6), "{text}");
    }
}

#[test]
fn for_each_dependency_is_equal_for_ud1_ud2_and_spacy() {
    let ud2 = "eel/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root by/ADP/5/case \
        otter/NOUN/3/obl:agent in/ADP/7/case pond/NOUN/3/obl ,/PUNCT/9/punct lake/NOUN/7/conj \
        and/CCONJ/11/cc bay/NOUN/7/conj of/ADP/13/case Wales/PROPN/11/nmod";
    let ud1 = "eel/NOUN/3/nsubjpass be/AUX/3/auxpass eat/VERB/0/root by/ADP/5/case \
        otter/NOUN/3/nmod in/ADP/7/case pond/NOUN/3/nmod ,/PUNCT/7/punct lake/NOUN/7/conj \
        and/CONJ/7/cc bay/NOUN/7/conj of/ADP/13/case Wales/PROPN/11/nmod";
    let spacy = "eel/NOUN/3/nsubjpass be/AUX/3/auxpass eat/VERB/0/ROOT by/ADP/3/agent \
        otter/NOUN/4/pobj in/ADP/3/prep pond/NOUN/6/pobj ,/PUNCT/7/punct lake/NOUN/7/conj \
        and/CCONJ/9/cc bay/NOUN/9/conj of/ADP/11/prep Wales/PROPN/12/pobj";
    let expected = "eat nsubj:pass eel; eat aux:pass be; eat obl:agent otter; eat obl:in pond; \
        pond conj lake; bay cc and; pond conj bay; bay nmod:of Wales";
    for words in [ud2, ud1, spacy] {
        assert_eq!(extract_edges(words).join("; "), expected);
        let expected_triples =
            "otter eat eel; otter eat_in pond; otter eat_in lake; otter eat_in bay";
        assert_eq!(extract_triples(words, PREPOSITIONS), expected_triples);
    }
    assert_eq!(
        extract_edges("eel/NOUN/2/nsubj be/AUX/0/ROOT fish/NOUN/2/attr"),
        extract_edges("eel/NOUN/3/nsubj be/AUX/3/cop fish/NOUN/0/root"),
    );
}

#[test]
fn read_triples_fills_the_gap_of_a_relative_clause() {
    let eats = "otter eat eel";
    let examples = [
        ("otter/NOUN/0/root that/PRON/3/nsubj eat/VERB/1/acl:relcl eel/NOUN/3/obj", eats),
        ("eel/NOUN/0/ROOT which/PRON/4/dobj otter/NOUN/4/nsubj eat/VERB/1/relcl", eats),
        ("eel/NOUN/0/root otter/NOUN/3/nsubj eat/VERB/1/acl:relcl", eats),
        ("otter/NOUN/0/root eat/VERB/1/acl/VBG eel/NOUN/2/obj", eats),
        ("eel/NOUN/0/ROOT eat/VERB/1/acl/VBN by/ADP/2/agent otter/NOUN/3/pobj", eats),
        (
            "den/NOUN/0/root in/ADP/3/case which/PRON/5/obl vole/NOUN/5/nsubj live/VERB/1/acl:relcl",
            "vole live_in den",
        ),
        ("den/NOUN/0/ROOT vole/NOUN/3/nsubj live/VERB/1/relcl in/ADP/3/prep", "vole live_in den"),
        ("den/NOUN/0/root where/ADV/4/advmod vole/NOUN/4/nsubj live/VERB/1/acl:relcl", ""),
        ("day/NOUN/0/root vole/NOUN/3/nsubj sleep/VERB/1/acl:relcl", ""),
        ("owl/NOUN/0/root whose/PRON/3/poss chick/NOUN/4/nsubj sleep/VERB/1/relcl", ""),
        ("plan/NOUN/0/root to/PART/3/mark eat/VERB/1/acl eel/NOUN/3/obj", ""),
        ("plan/NOUN/0/ROOT to/PART/3/aux/TO eat/VERB/1/acl eel/NOUN/3/dobj", ""),
        ("way/NOUN/0/ROOT to/PART/3/aux/TO eat/VERB/1/relcl eel/NOUN/3/dobj", ""),
    ];
    assert_triples(PREPOSITIONS, &examples);
}

#[test]
fn read_triples_appends_particles_and_prepositions_to_verbs() {
    let digs = "Otter/PROPN/2/nsubj dig/VERB/0/ROOT up/ADP/2/prt eel/NOUN/2/dobj In/ADP/2/prep \
        mud/NOUN/5/pobj and/CCONJ/5/cc under/ADP/5/conj it/PRON/8/pobj";
    let all_options = TripleOptions { pronouns: true, keep_case: true, ..PREPOSITIONS };
    assert_triples(PLAIN, &[(digs, "otter dig_up eel")]);
    assert_triples(
        all_options,
        &[(digs, "Otter dig_up eel; Otter dig_up_in mud; Otter dig_up_under it")],
    );
    let examples = [
        (
            "eel/NOUN/2/nsubj slip/VERB/0/ROOT out/ADP/2/prep of/ADP/3/prep net/NOUN/4/pobj",
            "eel slip_out_of net",
        ),
        (
            "eel/NOUN/2/nsubj hide/VERB/0/ROOT because/SCONJ/2/prep of/ADP/3/pcomp owl/NOUN/3/pobj",
            "eel hide_because_of owl",
        ),
        (
            "eel/NOUN/2/nsubjpass catch/VERB/0/ROOT/VBN keep/VERB/2/conj/VBN in/ADP/3/prep \
             pond/NOUN/4/pobj",
            "",
        ),
    ];
    assert_triples(PREPOSITIONS, &examples);
}

#[test]
fn read_triples_handles_japanese_postpositions_and_relative_clauses() {
    let eats = "猫 食べる 魚";
    let examples = [
        ("魚/NOUN/3/obj を/ADP/1/case 食べる/VERB/4/acl 猫/NOUN/0/root", eats),
        ("魚/NOUN/3/obj を/ADP/1/case 食べる/VERB/4/acl 事/NOUN/0/root", ""),
        (
            "魚/NOUN/7/nsubj が/ADP/1/case 猫/NOUN/7/obl に/ADP/3/case よっ/VERB/4/fixed \
             て/SCONJ/4/fixed 食べる/VERB/0/root られる/AUX/7/aux",
            eats,
        ),
        (
            "川/NOUN/6/obl に/ADP/1/case は/ADP/1/case/助詞-係助詞 魚/NOUN/6/nsubj が/ADP/4/case \
             住む/VERB/0/root",
            "魚 住む_に 川",
        ),
    ];
    assert_triples(PREPOSITIONS, &examples);
}

#[test]
fn read_triples_limits_conjoined_subjects() {
    let format_conjuncts = |head: usize| format!("eel/NOUN/{head}/conj ").repeat(5000);
    let words = format!(
        "otter/NOUN/2/nsubj eat/VERB/0/root eel/NOUN/2/obj {}{}",
        format_conjuncts(1),
        format_conjuncts(3)
    );
    assert_eq!(extract_triples(&words, PLAIN).split(';').count(), 64 * 5001);
}

#[test]
fn read_triples_keeps_order_and_line_numbers_across_blocks() {
    let format_nth = |n: usize| {
        let head = if n % 10_000 == 9_999 { 4 } else { 2 };
        format_sentence(&format!("otter/NOUN/2/nsubj eat/VERB/0/root eel{n}/NOUN/{head}/obj"))
    };
    let text: String = (0..30_000).map(format_nth).collect();
    let (actual, summary, warnings) = read_source(Source::text(text), SKIP_BAD).unwrap();
    let valid_indices = (0..30_000).filter(|n| n % 10_000 != 9_999);
    assert!(actual.split("; ").eq(valid_indices.map(|n| format!("otter eat eel{n}"))));
    assert_eq!([summary.sentences, summary.skipped], [29_997, 3]);
    assert!(warnings[2].starts_with("text, line 119999: "));
}

#[test]
fn for_each_dependency_gives_a_forest_for_random_labels() {
    let relations: Vec<_> = "prep pobj pcomp attr acomp agent conj cc nsubj nsubjpass dobj relcl \
        acl case fixed expl obl nmod sb oa nk oc pd cd cj cm mo rc subj comp comp:aux comp:pred unk"
        .split(' ')
        .collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let mut order: Vec<usize> = (1..=rng.usize(1..12)).collect();
        rng.shuffle(&mut order);
        let mut words = vec![String::new(); order.len()];
        for (attached_count, &id) in order.iter().enumerate() {
            let head = rng.choice(&order[..attached_count]).unwrap_or(&0);
            let tag = rng.choice(["be/AUX", "in/ADP", "eat/VERB", "eel/NOUN"]).unwrap();
            words[id - 1] = format!("{tag}/{head}/{}", rng.choice(&relations).unwrap());
        }
        let text = format_sentence(&words.join(" "));
        let mut heads = vec![None; words.len()];
        let mut reader = ConlluReader::new(InputBlock::from_whole_file("text", &text));
        for_each_dependency(reader.next_sentence().unwrap().unwrap(), |head, dependent, _| {
            assert_eq!(heads[dependent].replace(head), None);
        });
        let iter_ancestors = |word| std::iter::successors(Some(word), |&word| heads[word]);
        assert!(
            (0..heads.len()).all(|word| iter_ancestors(word).nth(heads.len()).is_none()),
            "{text}"
        );
        read_source(Source::text(text), PREPOSITIONS).unwrap();
    }
}

#[test]
fn read_triples_uses_declared_conllu_plus_columns() {
    let declaration = "# global.columns = ID UPOS FORM HEAD PROJECT:NOTE DEPREL\n";
    let sentence =
        "1\tNOUN\tOtters\t2\t*\tnsubj\n2\tVERB\teat\t0\t*\troot\n3\tNOUN\teels\t2\t*\tobj\n\n";
    assert!(starts_like_conllu(&format!("{declaration}{sentence}")));
    // Only the first of several blocks holds the names.
    let (actual, ..) =
        read_source(Source::text(declaration.to_owned() + &sentence.repeat(10_000)), PLAIN)
            .unwrap();
    assert!(actual.split("; ").eq(["otters eat eels"; 10_000]));

    let standard_declaration =
        "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n";
    let plain = format_sentence("otter/NOUN/2/nsubj eat/VERB/0/root eel/NOUN/2/obj");
    let (actual, ..) =
        read_source(Source::text(format!("{plain}{standard_declaration}{plain}")), PLAIN).unwrap();
    assert_eq!(actual, "otter eat eel; otter eat eel");
    for (text, message) in [
        (format!("{declaration}{plain}"), "line 2: this file has 6 columns"),
        (
            format!("{plain}{declaration}{sentence}"),
            "line 5: this global.columns declaration differs",
        ),
        ("# global.columns = FORM ID\nOtters\t1\n".to_owned(), "line 1: the columns must start"),
    ] {
        let error = read_source(Source::text(text), PLAIN).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn starts_like_conllu_rejects_ten_numeric_columns() {
    assert!(!starts_like_conllu("1\t2\t3\t4\t5\t6\t7\t8\t9\t10\n"));
}

#[test]
fn read_triples_omits_withheld_words() {
    let examples = [
        ("_/NOUN/2/nsubj eat/VERB/0/root eel/NOUN/2/obj", ""),
        ("otter/NOUN/2/nsubj _/VERB/0/root eel/NOUN/2/obj", ""),
        ("otter/NOUN/2/nsubj eat/VERB/0/root _/NOUN/2/obj eel/NOUN/3/conj", "otter eat eel"),
    ];
    assert_triples(PLAIN, &examples);
}

#[test]
fn read_triples_finds_a_feature_in_a_list() {
    let read_with_features = |words: &str, upos: &str, features: &str| {
        let [bare, marked] = ["_", features].map(|features| format!("{upos}\t_\t{features}"));
        read_source(Source::text(format_sentence(words).replace(&bare, &marked)), PREPOSITIONS)
            .unwrap()
            .0
    };
    let participle = "eel/NOUN/0/root keep/VERB/1/acl in/ADP/4/case pond/NOUN/2/obl";
    assert_eq!(
        read_with_features(participle, "VERB", "Tense=Pres|VerbForm=Part"),
        "eel keep_in pond"
    );
    assert_eq!(read_with_features(participle, "VERB", "Tense=Past|Typo=Yes|VerbForm=Part"), "");
    let eats = "Aal/NOUN/0/root den/PRON/4/obj Otter/NOUN/4/nsubj fressen/VERB/1/acl:relcl";
    assert_eq!(read_with_features(eats, "PRON", "Case=Acc|PronType=Dem,Rel"), "otter fressen aal");
}

#[test]
fn read_triples_accepts_very_deep_trees() {
    const DEPTH: usize = 50_000;
    let format_clause =
        |n: usize| format!("eat/VERB/{}/acl eel/NOUN/{}/obj ", 2 * n + 1, 2 * n + 2);
    let chain: String = (0..DEPTH).map(format_clause).collect();
    assert_eq!(
        extract_triples(&format!("eel/NOUN/0/root {chain}"), PLAIN).split(';').count(),
        DEPTH
    );
    let cycle = format_sentence(&format!("eel/NOUN/{}/dep {chain}", 2 * DEPTH));
    assert!(read_source(Source::text(cycle), PLAIN).unwrap_err().to_string().contains("a cycle"));
}

#[test]
fn read_triples_treats_a_participle_with_a_retained_object_as_passive() {
    assert_triples(
        PLAIN,
        &[
            // a place called home
            ("place/NOUN/0/root call/VERB/1/acl/VBN home/NOUN/2/obj", ""),
            // eels given names by otters
            (
                "eel/NOUN/0/root give/VERB/1/acl/VBN name/NOUN/2/obj otter/NOUN/2/obl:agent",
                "otter give name",
            ),
            // otters have swum and eaten eels
            (
                "otter/NOUN/3/nsubj have/AUX/3/aux swim/VERB/0/root/VBN eat/VERB/3/conj/VBN eel/NOUN/4/obj",
                "otter eat eel",
            ),
        ],
    );
}

#[test]
fn read_triples_rejects_time_and_content_nouns_as_subjects() {
    assert_triples(
        PLAIN,
        &[
            ("eel/NOUN/2/nsubjpass eat/VERB/0/root by/ADP/4/case noon/NOUN/2/nmod", ""),
            (
                "eel/NOUN/2/nsubjpass eat/VERB/0/root by/ADP/4/case otter/NOUN/2/nmod",
                "otter eat eel",
            ),
            ("魚/NOUN/3/obj を/ADP/1/case 焼く/VERB/4/acl 匂い/NOUN/0/root", ""),
            ("魚/NOUN/3/obj を/ADP/1/case 焼く/VERB/4/acl 人/NOUN/0/root", "人 焼く 魚"),
        ],
    );
}
