use fastrand::Rng;
use polysem_dcs::{Field, Tree, read_trees};
use polysem_io::{Progress, Source};

use crate::random;

/// Returns a sentence from words such as `ban/VERB/5/amod/VBN`: lemma, UPOS, head, relation and XPOS.
pub fn format_conllu(words: &str) -> String {
    let format_line = |(id, word): (u32, &str)| {
        let parts = Vec::from_iter(word.split('/').chain(["_"]));
        let [lemma, upos, head, relation, xpos, ..] = parts[..] else { panic!("{word}") };
        format!("{id}\t{lemma}\t{lemma}\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t_\n")
    };
    (1..).zip(words.split_whitespace()).map(format_line).collect::<String>() + "\n"
}

fn parse_conllu(text: String) -> Vec<Tree> {
    let mut trees = Vec::new();
    let source = Source::memory("trees.conllu", text);
    read_trees(&source, false, &Progress::default(), |located| {
        trees.push(located.tree);
        Ok(())
    })
    .unwrap();
    trees
}

#[test]
fn from_sentence_converts_ud_and_spacy_labels() {
    // Each paragraph has the expected tree, followed by its sentences.
    let cases = "
        sell(SUBJ: man, COMP: drug(COMP of ban))
        a/DET/2/det man/NOUN/3/nsubj sell/VERB/0/root ban/VERB/5/amod/VBN drug/NOUN/3/obj ./PUNCT/3/punct
        a/DET/2/det man/NOUN/3/nsubj sell/VERB/0/ROOT ban/VERB/5/amod/VBN drug/NOUN/3/dobj
        man/NOUN/2/nsubj sell/VERB/0/ROOT drug/NOUN/2/dobj that/PRON/6/nsubjpass/WDT be/AUX/6/auxpass ban/VERB/3/relcl/VBN

        eat(COMP: eel, SUBJ: otter)
        eel/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root by/ADP/5/case otter/NOUN/3/obl:agent
        eel/NOUN/3/nsubjpass be/AUX/3/auxpass eat/VERB/0/ROOT by/ADP/3/agent otter/NOUN/4/pobj

        drug(COMP of ban(SUBJ: country))
        drug/NOUN/0/root that/PRON/4/obj country/NOUN/4/nsubj ban/VERB/1/acl:relcl
        drug/NOUN/0/ROOT country/NOUN/3/nsubj ban/VERB/1/relcl

        den(in of live(SUBJ: vole))
        den/NOUN/0/ROOT vole/NOUN/3/nsubj live/VERB/1/relcl in/ADP/3/prep
        den/NOUN/0/root in/ADP/3/case which/PRON/5/obl vole/NOUN/5/nsubj live/VERB/1/acl:relcl

        dig_up(SUBJ: fox(SUBJ of old), COMP: bone, in: park(city))
        old/ADJ/2/amod fox/NOUN/3/nsubj dig/VERB/0/root up/ADP/3/compound:prt bone/NOUN/3/obj in/ADP/8/case city/NOUN/8/compound park/NOUN/3/obl
        old/ADJ/2/amod fox/NOUN/3/nsubj dig/VERB/0/ROOT up/ADP/3/prt bone/NOUN/3/dobj in/ADP/3/prep city/NOUN/8/compound park/NOUN/6/pobj

        dig(SUBJ: mink(SUBJ of swim), SUBJ: vole)
        mink/NOUN/4/nsubj and/CCONJ/3/cc vole/NOUN/1/conj dig/VERB/0/root and/CCONJ/6/cc swim/VERB/4/conj
        mink/NOUN/4/nsubj and/CCONJ/1/cc vole/NOUN/1/conj dig/VERB/0/ROOT and/CCONJ/4/cc swim/VERB/4/conj

        eat(COMP: or eel, COMP: or newt, COMP: or frog)
        eat/VERB/0/root eel/NOUN/1/obj newt/NOUN/2/conj or/CCONJ/5/cc frog/NOUN/2/conj
        eat/VERB/0/ROOT eel/NOUN/1/dobj newt/NOUN/2/conj or/CCONJ/3/cc frog/NOUN/3/conj

        no otter(SUBJ of swim)
        there/PRON/2/expl be/VERB/0/root no/DET/4/det otter/NOUN/2/nsubj swim/VERB/4/acl
        there/PRON/2/expl be/VERB/0/ROOT not/PART/2/neg otter/NOUN/2/attr swim/VERB/4/acl

        not swim(SUBJ: otter, with: not fear)
        otter/NOUN/4/nsubj do/AUX/4/aux not/PART/4/advmod swim/VERB/0/root without/ADP/6/case fear/NOUN/4/obl
        otter/NOUN/3/nsubj never/ADV/3/neg swim/VERB/0/ROOT with/ADP/3/prep no/DET/6/det fear/NOUN/4/pobj

        not swim(SUBJ: otter, long)
        otter/NOUN/4/nsubj no/ADV/3/neg long/ADV/4/advmod swim/VERB/0/ROOT

        swim(SUBJ: no person)
        nobody/PRON/2/nsubj swim/VERB/0/root
        no/DET/2/det one/NOUN/3/nsubj swim/VERB/0/ROOT
        No/DET/2/det one/NOUN/3/nsubj swim/VERB/0/ROOT

        otter(in: pond)
        otter/NOUN/2/nsubj be/AUX/0/ROOT in/ADP/2/prep pond/NOUN/3/pobj

        pond(in of otter)
        otter/NOUN/4/nsubj be/AUX/4/cop in/ADP/4/case pond/NOUN/0/root

        otter(Tarka)
        Tarka/PROPN/3/nsubj be/AUX/3/cop otter/NOUN/0/root
        Tarka/PROPN/2/nsubj be/AUX/0/ROOT otter/NOUN/2/attr

        not 食べる(SUBJ: 猫, COMP: 魚, で: 庭)
        猫/NOUN/7/nsubj が/ADP/1/case 魚/NOUN/7/obj を/ADP/3/case 庭/NOUN/7/obl で/ADP/5/case 食べる/VERB/0/root ない/AUX/7/aux";
    for case in cases.split("\n\n") {
        let mut lines = case.trim().lines().map(str::trim);
        let expected = lines.next().unwrap();
        for words in lines {
            assert_eq!(parse_conllu(format_conllu(words))[0].to_string(), expected, "{words}");
        }
    }
}

fn choose_word<'a>(words: &'a str, rng: &mut Rng) -> &'a str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap()
}

#[test]
fn from_sentence_on_random_labels_round_trips_through_notation() {
    let relations =
        "nsubj obj conj cc prep pobj attr acomp expl relcl acl amod neg det cop case obl appos prt";
    let mut rng = Rng::with_seed(1);
    let mut text = String::new();
    for _ in 0..3000 {
        let mut order = Vec::from_iter(1..rng.usize(2..10));
        rng.shuffle(&mut order);
        let mut words = vec![String::new(); order.len()];
        for (index, &id) in order.iter().enumerate() {
            let lemma = choose_word("be be or no not that the a(b \"x of # ß", &mut rng);
            let upos = choose_word("NOUN PROPN VERB AUX ADP _", &mut rng);
            let relation = choose_word(relations, &mut rng);
            let head = rng.choice(&order[..index]).filter(|_| rng.f64() < 0.95).unwrap_or(&0);
            words[id - 1] = format!("{lemma}/{upos}/{head}/{relation}");
        }
        text += &format_conllu(&words.join(" "));
    }
    let trees = parse_conllu(text);
    assert!(trees.len() > 2000);
    for tree in trees {
        let text = format!("{tree:#}");
        assert_eq!(format!("{:#}", text.parse::<Tree>().unwrap()), text);
    }
}

fn list_sorted_edges(tree: &Tree) -> Vec<String> {
    let mut descriptions = Vec::new();
    for (source, edges) in tree.nodes().iter().zip(tree.build_adjacency_list()) {
        for edge in edges {
            let target = &tree.nodes()[edge.target];
            descriptions.push(format!("{} {:?} {}", source.word, edge.fields, target.word));
        }
    }
    descriptions.sort();
    descriptions
}

#[test]
fn rooted_at_preserves_every_edge() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let tree = random::generate_tree(rng.usize(1..9), &mut rng);
        let root = rng.usize(..tree.nodes().len());
        let rerooted: Tree = tree.rooted_at(root).to_string().parse().unwrap();
        assert_eq!(
            (&rerooted.nodes()[0].word, list_sorted_edges(&rerooted)),
            (&tree.nodes()[root].word, list_sorted_edges(&tree))
        );
    }
}

#[test]
fn from_str_accepts_notation_variants() {
    for (input, expected) in [
        (" the dog  bite a man ", "bite(SUBJ: dog, COMP: man)"),
        ("bite (subject:dog ,obj : man)", "bite(SUBJ: dog, COMP: man)"),
        (
            "no dog(subj OF old) not bite “grey heron”",
            "not bite(SUBJ: no dog(SUBJ of old), COMP: \"grey heron\")",
        ),
        ("say(comp: dog bite man)", "say(COMP: bite(SUBJ: dog, COMP: man))"),
        ("set(ℜ, ℵ/name)", "set(ℜ, ℵ/name)"),
        ("Tarka is an otter", "otter(Tarka)"),
        ("no eel may be not shy/a", "may not shy(SUBJ: no eel)"),
        ("open(COMP: can, of: Ann)", "open(COMP: \"can\", of: Ann)"),
    ] {
        assert_eq!(input.parse::<Tree>().unwrap().to_string(), expected);
    }
    let two_field_tree = Tree::from_word("sing", None).with_child(
        Field::Subj,
        Field::Comp,
        Tree::from_word("see", None),
    );
    assert_eq!(two_field_tree.to_string(), "sing(SUBJ=COMP: see)");
}

#[test]
fn from_str_reports_syntax_errors() {
    for (input, message) in [
        ("", "expected a word"),
        ("eat(COMP: eel", "at the end (column 14 of the tree): expected a comma"),
        ("eat(COMP: )", "column 11"),
        ("eat) eel", "expected the end of the tree"),
        ("red car", "a subject, a verb and an object"),
        ("eat/x", "expected a word class"),
        (&"x(".repeat(100_000), "nesting depth exceeds the limit of 200"),
        (&"not ".repeat(100_000), "at most 4096 words"),
    ] {
        let error = input.parse::<Tree>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn read_one_requires_exactly_one_tree() {
    let progress = Progress::default();
    let two_trees = Source::text("otter eat eel\nheron eat newt\n");
    assert_eq!(Tree::read_one(&two_trees, &progress).unwrap_err().line(), Some(2));
    assert_eq!(Tree::read_all(&two_trees, &progress).unwrap().len(), 2);

    let tree = Tree::read_one(&Source::text("otter eat eel"), &progress).unwrap();
    assert!(tree.get_subtree(3).is_none() && tree.try_rooted_at(3).is_none());
    assert_eq!(
        tree.into_rooted_at_word("Eel").unwrap().to_string(),
        "eel(COMP of eat(SUBJ: otter))"
    );
}
