//! Trees and triples from annotation schemes other than UD, and from German, Korean and Chinese.

use polysem_corpus::conllu::starts_like_conllu;
use polysem_io::Source;

use crate::conllu::{
    PLAIN, PREPOSITIONS, SKIP_BAD, assert_triples, extract_edges, format_sentence, read_source,
};

const CORENLP: &str = include_str!("../../../../tests/cases/trees/corenlp_seven_columns.conll");

#[track_caller]
fn assert_equal_edges(words: &str, ud2_words: &str) {
    assert_eq!(extract_edges(words), extract_edges(ud2_words));
}

#[test]
fn for_each_dependency_converts_tiger_labels() {
    // Aale sind von Ottern in Teichen und in Seen gefressen worden
    assert_equal_edges(
        "Aal/NOUN/2/sb sein/AUX/0/ROOT von/ADP/10/sbp Otter/NOUN/3/nk in/ADP/10/mo Teich/NOUN/5/nk \
         und/CCONJ/5/cd in/ADP/7/cj See/NOUN/8/nk fressen/VERB/11/oc/VVPP werden/AUX/2/oc/VAPP",
        "Aal/NOUN/10/nsubj:pass sein/AUX/10/aux von/ADP/4/case Otter/NOUN/10/obl:agent \
         in/ADP/6/case Teich/NOUN/10/obl und/CCONJ/9/cc in/ADP/9/case See/NOUN/6/conj \
         fressen/VERB/0/root werden/AUX/10/aux:pass",
    );
    // der junge Otter ist größer als Aale
    assert_equal_edges(
        "der/DET/3/nk jung/ADJ/3/nk Otter/NOUN/4/sb sein/AUX/0/ROOT groß/ADJ/4/pd als/ADP/7/cm \
         Aal/NOUN/5/cc",
        "der/DET/3/det jung/ADJ/3/amod Otter/NOUN/5/nsubj sein/AUX/5/cop groß/ADJ/0/root \
         als/ADP/7/case Aal/NOUN/5/obl",
    );
}

#[test]
fn read_triples_handles_tiger_clauses() {
    let eats = "otter fressen aal";
    let examples = [
        // The future has the auxiliary of the passive.
        ("Otter/NOUN/2/sb werden/AUX/0/ROOT Aal/NOUN/4/oa fressen/VERB/2/oc/VVINF", eats),
        (
            "Otter/NOUN/2/sb werden/AUX/0/ROOT Aal/NOUN/4/oa fressen/VERB/5/oc/VVPP \
             haben/AUX/2/oc/VAINF",
            eats,
        ),
        ("Aal/NOUN/2/sb werden/AUX/0/ROOT in/ADP/5/mo See/NOUN/3/nk fangen/VERB/2/oc/VVPP", ""),
        (
            "Aal/NOUN/0/ROOT der/PRON/4/oa/PRELS Otter/NOUN/5/sb fressen/VERB/5/oc/VVPP \
             haben/AUX/1/rc",
            eats,
        ),
        ("Otter/NOUN/2/sb haben/AUX/0/ROOT Zahn/NOUN/2/oa", "otter haben zahn"),
        ("Otter/NOUN/2/sb helfen/VERB/0/ROOT Aal/NOUN/2/da", ""),
        ("Plan/NOUN/0/ROOT Aal/NOUN/4/oa zu/PART/4/pm fressen/VERB/1/oc/VVINF", ""),
    ];
    assert_triples(PREPOSITIONS, &examples);
}

#[test]
fn for_each_dependency_converts_sud_labels() {
    assert_equal_edges(
        "eel/NOUN/2/subj@pass have/AUX/0/root be/AUX/2/comp:aux@tense eat/VERB/3/comp:aux@pass \
         by/ADP/4/comp:obl@agent otter/NOUN/5/comp:obj because/ADP/2/mod of/ADP/7/unk@fixed \
         hunger/NOUN/7/comp and/CCONJ/11/cc greed/NOUN/9/conj:coord",
        "eel/NOUN/4/nsubj:pass have/AUX/4/aux be/AUX/4/aux:pass eat/VERB/0/root by/ADP/6/case \
         otter/NOUN/4/obl:agent because/ADP/9/case of/ADP/7/fixed hunger/NOUN/4/obl \
         and/CCONJ/11/cc greed/NOUN/9/conj",
    );
    assert_equal_edges(
        "Ann/PROPN/3/subj Lee/PROPN/1/flat@name say/VERB/0/root that/SCONJ/3/comp:obj \
         eel/NOUN/6/subj be/AUX/4/comp:obj fish/NOUN/6/comp:pred today/NOUN/3/mod@tmod",
        "Ann/PROPN/3/nsubj Lee/PROPN/1/flat say/VERB/0/root that/SCONJ/7/mark eel/NOUN/7/nsubj \
         be/AUX/7/cop fish/NOUN/3/ccomp today/NOUN/3/obl",
    );
}

#[test]
fn for_each_dependency_removes_contracted_articles() {
    let edges = extract_edges("vivre/VERB/0/root au/ADP/1/comp:obl lac/NOUN/2/comp");
    assert_eq!(edges, ["vivre obl:à lac"]);
}

#[test]
fn read_triples_prefixes_separable_particles() {
    let examples = [
        ("Otter/NOUN/2/sb geben/VERB/0/ROOT Aal/NOUN/2/oa preis/ADV/2/svp", "otter preisgeben aal"),
        (
            "Otter/NOUN/2/nsubj angreifen/VERB/0/root Aal/NOUN/2/obj an/ADP/2/compound:prt",
            "otter angreifen aal",
        ),
        (
            "otter/NOUN/2/nsubj op_eten/VERB/0/root/WW|pv aal/NOUN/2/obj op/ADP/2/compound:prt",
            "otter op_eten aal",
        ),
        (
            "otter/NOUN/2/nsubj open/VERB/0/root clam/NOUN/2/obj up/ADP/2/compound:prt",
            "otter open_up clam",
        ),
    ];
    assert_triples(PLAIN, &examples);
}

#[test]
fn read_triples_derives_upos_from_penn_tags() {
    let examples = [
        ("otter/_/2/nsubj/NNS eat/_/0/root/VBP eel/_/2/dobj/NNS", "otter eat eel"),
        ("they/_/2/nsubj/PRP eat/_/0/root/VBP eel/_/2/dobj/NNS", ""),
        ("otter/NNS/2/nsubj pay/VBP/0/root $/$/2/dobj ././2/punct", ""),
        ("eel/NNS/0/root eat/VBN/1/acl by/IN/4/case otter/NNS/2/obl", "otter eat eel"),
        (
            "fact/NN/0/root otter/NNS/4/nsubj have/VBP/4/aux eat/VBN/1/acl eel/NNS/4/obj",
            "otter eat eel",
        ),
        ("otter/NN/0/root that/WDT/3/nsubj eat/VBZ/1/rcmod eel/NNS/3/dobj", "otter eat eel"),
        ("eel/NNS/0/root keep/VBN/1/partmod in/IN/2/prep pond/NNS/3/pobj", ""),
        ("eel/NNS/2/nsubj:pass eat/VBN/0/ROOT by/IN/4/case otter/NNS/2/obl", "otter eat eel"),
        ("eel/NNS/2/nsubjpass eat/VBN/0/root by/IN/2/prep otter/NNS/3/pobj", "otter eat eel"),
        ("eel/NNS/2/nsubj:pass eat/VBN/0/ROOT by/IN/4/case noon/NN/2/obl", ""),
    ];
    assert_triples(PREPOSITIONS, &examples);
}

#[test]
fn read_triples_detects_corenlp_columns() {
    assert!(starts_like_conllu(CORENLP));
    assert!(!starts_like_conllu("1\totter\teat\teel\triver\t2\tnorth\n"));
    // The layout applies to every block.
    let text = CORENLP.replace('\n', "\r\n").repeat(10_000);
    let (actual, ..) = read_source(Source::text(text), PLAIN).unwrap();
    assert!(actual.split("; ").eq(["otter eat eel"; 10_000]));
    for (text, message) in [
        (CORENLP.replace("\tO\t0", "\t0"), "line 2: this file has 7 columns"),
        ("1\tOtters\totter\tNNS\tO\t_\t_\n".to_owned(), "run a dependency parser"),
    ] {
        let error = read_source(Source::text(text), PLAIN).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn read_triples_names_unknown_labels_and_tags() {
    let valid =
        format_sentence("sea/NOUN/2/custom otter/NOUN/3/nsubj eat/VERB/0/top eel/NOUN/3/obj");
    for (words, message) in [
        (
            "otter/NOUN/2/SBJ eat/VERB/0/ROOT eel/NOUN/2/OBJ",
            r#"line 6: unknown dependency labels "OBJ", "SBJ";"#,
        ),
        (
            "otter/n/2/nsubj eat/v/0/root eel/n/2/obj",
            r#"line 6: unknown part-of-speech tags "n", "v";"#,
        ),
    ] {
        let text = valid.clone() + &format_sentence(words);
        let error = read_source(Source::text(&text), PLAIN).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        let (actual, summary, _) = read_source(Source::text(&text), SKIP_BAD).unwrap();
        assert_eq!((&actual[..], summary.skipped), ("otter eat eel", 1));
    }
}

#[test]
fn read_triples_strips_korean_inflection_and_omits_bound_nouns() {
    let clause = "장어+를/NOUN/2/obj/NNG+JKO 잡+는/VERB/3/acl:relcl/VV+ETM";
    for (noun, expected) in [
        ("수달+들+이/NOUN/0/root/NNG+XSN+JKS", "수달 잡다 장어"),
        ("분+은/NOUN/0/root/NNB+JX", "분 잡다 장어"),
        ("적+이/NOUN/0/root/NNG+JKS", "적 잡다 장어"),
        ("것+은/NOUN/0/root/nbn+jxt", ""),
        ("방법+을/NOUN/0/root/ncn+jco", ""),
    ] {
        assert_triples(PLAIN, &[(&format!("{clause} {noun}"), expected)]);
    }
    assert_triples(PLAIN, &[("수/NOUN/2/nsubj/NNB 잡다/VERB/0/root 장어/NOUN/2/obj", "")]);
}

#[test]
fn read_triples_omits_chinese_adverbial_nouns() {
    let clause = "吃/VERB/4/acl:relcl 鱼/NOUN/1/obj 的/SCONJ/1/mark:rel";
    let examples = [
        (&format!("{clause} 水獭/NOUN/0/root")[..], "水獭 吃 鱼"),
        (&format!("{clause} 时候/NOUN/0/root"), ""),
        (&format!("{clause} 地方/NOUN/0/root"), ""),
        // In Japanese, 地方 is an ordinary noun.
        ("魚/NOUN/3/obj を/ADP/1/case 送る/VERB/4/acl 地方/NOUN/0/root", "地方 送る 魚"),
    ];
    assert_triples(PLAIN, &examples);
}
