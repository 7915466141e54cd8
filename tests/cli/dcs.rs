use serde_json::{Value, json};

use crate::shell::{Shell, get_test_score};

const SALE: &str = "\
1\tA\ta\tDET\tDT\t_\t2\tdet\t_\t_
2\tman\tman\tNOUN\tNN\t_\t3\tnsubj\t_\t_
3\tsells\tsell\tVERB\tVBZ\t_\t0\troot\t_\t_
4\tbanned\tban\tVERB\tVBN\t_\t5\tamod\t_\t_
5\tdrugs\tdrug\tNOUN\tNNS\t_\t3\tobj\t_\t_
";

const TRAIN: &str = "dcs train toy.trees --dimension 12 --threads 1";

/// Creates the toy corpus as `toy.trees`, and its model as `dcs.psm`.
fn train_toy_model() -> Shell {
    let shell = Shell::new();
    shell.write("toy.trees", include_str!("../../datasets/toy/parallelepiped.txt"));
    shell.run(&format!("{TRAIN} -o dcs.psm"));
    shell
}

fn read_sorted_column(rows: &[Value], key: &str) -> Vec<String> {
    let mut values = Vec::from_iter(rows.iter().map(|row| row[key].as_str().unwrap().to_owned()));
    values.sort();
    values
}

#[test]
fn tree_prints_and_draws_trees() {
    let shell = Shell::new();
    shell.write("sale.conllu", SALE);
    assert_eq!(shell.run("dcs tree sale.conllu"), "sell(SUBJ: man, COMP: drug(COMP of ban))\n");
    assert_eq!(
        shell.run("dcs tree sale.conllu --root Man --classes"),
        "man/n(SUBJ of sell/v(COMP: drug/n(COMP of ban/v)))\n"
    );
    assert_eq!(
        shell.run_with_input(0, "dcs tree - --outline", SALE)[0],
        "# A man sells banned drugs\nsell\n├─SUBJ─ARG─ man\n└─COMP─ARG─ drug\n            └─ARG─COMP─ ban\n\n"
    );
    let ban = &shell.run_json("dcs tree sale.conllu")[0]["nodes"][3];
    assert_eq!(
        json!([ban["word"], ban["parent"], ban["fields"]]),
        json!(["ban", 2, ["ARG", "COMP"]])
    );

    shell.write("two.txt", "\u{feff}# typed\r\neat(<i>: <script>&)\r\n\r\notter eat eel\r\n");
    shell.run("dcs tree two.txt -o two.html");
    let page = shell.read_text("two.html");
    assert!(page.matches("<svg").count() == 2 && page.contains("&lt;script&gt;&amp;"));
    assert!(!page.contains("<script") && !page.contains("<i>"));
    shell.run("dcs tree sale.conllu -o sale.svg");
    assert!(shell.read("sale.svg").starts_with(b"<svg"));

    shell.assert_fails("dcs tree two.txt -o two.svg", "holds one tree");
    shell.assert_fails("dcs tree sale.conllu --root otter", "no tree has the word \"otter\"");
    shell.assert_fails("dcs tree missing.conllu", "missing.conllu");
    shell.write("bad.conllu", SALE.replace("\t5\tamod", "\t9\tamod"));
    shell.assert_fails("dcs tree bad.conllu", "bad.conllu, line 4");
    shell.write("bad.txt", "# typed\neat(COMP: eel");
    shell.assert_fails("dcs tree bad.txt", "bad.txt, line 2: at the end");
}

#[test]
fn denote_reads_tables_and_sentences() {
    let shell = Shell::new();
    shell.write("sale.conllu", SALE);
    shell.write("facts.csv", "Mike,is,man\nJohn,is,man\nAspirin,is,drug\nThalidomide,is,drug\nCanada,ban,Thalidomide\nJohn,sell,Aspirin\nMike,sell,Thalidomide\n");
    assert_eq!(
        shell.run("dcs denote sale.conllu facts.csv"),
        "sell(SUBJ = mike, COMP = thalidomide)\n"
    );
    assert_eq!(
        shell.run_json("dcs denote ban facts.csv"),
        [json!({"word": "ban", "fields": {"SUBJ": ["canada"], "COMP": ["thalidomide"]}})]
    );
    assert_eq!(
        read_sorted_column(
            &shell.run_json("dcs denote sell(COMP:?) facts.csv sale.conllu"),
            "word"
        ),
        ["aspirin", "drug", "thalidomide"]
    );
    let [output, notes] = shell.run_with_input(0, "dcs denote sell(COMP:otter) facts.csv", "");
    assert!(output.is_empty() && notes.contains("no fact contains: otter"));
    shell.assert_fails("dcs denote ?(SUBJ:?) facts.csv", "at most one ?");
}

#[test]
fn queries_use_a_trained_model() {
    let shell = train_toy_model();
    let summary = &shell.run_json("info dcs.psm")[0];
    assert_eq!(json!([summary["kind"], summary["shape"]]), json!(["dcs model", [17, 12]]));
    assert_eq!(
        read_sorted_column(&shell.run_json("dcs answers wear(COMP:?) -m dcs.psm --top 2"), "word"),
        ["dress", "tie"]
    );
    assert_eq!(
        read_sorted_column(
            &shell.run_json("dcs neighbours live(COMP:house) -m dcs.psm --top 1"),
            "tree"
        ),
        ["live(COMP: palace)"]
    );
    assert_eq!(
        shell.run_json("dcs neighbours king -m dcs.psm --among toy.trees --top 99").len(),
        24
    );
    let cosine = &shell
        .run_json("dcs similarity wear(SUBJ:king,COMP:tie) wear(SUBJ:tie,COMP:king) -m dcs.psm")[0]
        ["cosine"];
    assert!(cosine.as_f64().unwrap() < 0.99);

    shell.write(
        "triples.csv",
        "Object;Subject;Verb\r\ntie;King;wear\r\nking;tie;wear\r\n=1+1;king;wear\r\n",
    );
    let [table, notes] = shell.run_with_input(0, "dcs score triples.csv -m dcs.psm", "");
    let rows = Vec::from_iter(table.lines().map(|line| line.rsplit_once('\t').unwrap()));
    assert_eq!([rows[0], rows[3]], [("subject\tverb\tobject", "score"), ("king\twear\t'=1+1", "")]);
    assert!(
        rows[1].1.parse::<f64>().unwrap() > rows[2].1.parse().unwrap() && notes.contains("1 of 3")
    );

    shell.assert_fails("dcs answers waer(COMP:?) -m dcs.psm", "did you mean \"wear\"");
    shell.assert_fails("dcs answers ? -m dcs.psm", "must have a word other than ?");
    let [_, notes] = shell.run_with_input(0, "dcs answers wear(SUBJJ:?) -m dcs.psm", "");
    assert!(notes.contains("no field \"subjj\""), "{notes}");
    shell.run("count toy.trees -o counts.psm");
    shell.assert_fails("dcs answers wear -m counts.psm", "expected a dcs model, got a model");
    shell.assert_fails("concepts dcs.psm", "expected a matrix, got a dcs model");
}

#[test]
fn train_resumes_to_an_identical_model() {
    let shell = train_toy_model();
    let [_, notes] = shell.run_with_input(0, &format!("{TRAIN} -o part.psm --stop-after 0"), "");
    assert!(notes.contains("loss") && notes.contains("continue with --resume"), "{notes}");
    assert!(shell.run_with_input(0, "dcs answers wear -m part.psm", "")[1].contains("5% trained"));
    shell.write("other.trees", "otter eat eel");
    shell.assert_fails(
        "dcs train other.trees -o part.psm --resume",
        "trained on a different corpus (toy.trees)",
    );
    shell.assert_fails(
        "dcs train toy.trees -o part.psm --resume --dimension 4",
        "cannot be used with",
    );
    shell.run("dcs train toy.trees -o part.psm --resume --threads 1 --checkpoint-every 0");
    assert!(shell.read("part.psm") == shell.read("dcs.psm"));

    shell.assert_fails("dcs train toy.trees -o toy.trees", "would replace an input");
    shell.assert_fails(
        "dcs train toy.trees -o x.psm --rate NaN",
        "--rate must be from 0 to 1, got NaN",
    );
    shell.assert_fails("dcs train toy.trees -o x.psm --min-word-count 99", "fewer than two words");
    shell.write("words.txt", "otter\neel");
    shell.assert_fails("dcs train words.txt -o x.psm", "no tree has two content words");
}

#[test]
fn entail_prints_the_alignment() {
    let shell = Shell::new();
    shell.write("sale.conllu", SALE);
    shell.write("none.txt", "no man sell drug");
    let proof = shell.run("dcs entail sale.conllu ban(COMP:drug)");
    assert!(
        proof.starts_with("entailment, proved\n") && proof.contains("drug   drug     same"),
        "{proof}"
    );
    assert_eq!(shell.run_json("dcs entail sale.conllu none.txt")[0]["verdict"], "contradiction");
    let results = &shell.run_json("dcs entail sale.conllu sell(COMP:otter)")[0];
    assert_eq!(
        json!([results["verdict"], results["alignment"][1]["grounds"]]),
        json!(["neutral", "missing"])
    );
    shell.write("long.txt", "a".repeat(70_000));
    assert!(shell.run("dcs entail long.txt long.txt").starts_with("entailment, proved\n"));
    shell.assert_fails(
        "dcs entail run(SUBJ:dog,never) run",
        "must precede the word that it negates",
    );
    shell.write("two.conllu", [SALE, SALE].join("\n"));
    shell.assert_fails("dcs entail two.conllu man", "line 7: expected one tree");
}

#[test]
fn dcs_studies_score_each_method() {
    let shell = train_toy_model();
    shell.run(&format!("{TRAIN} -o plain.psm --no-matrices"));
    shell.write("vectors.txt", "king 1 0 0\nqueen 1 0 0.2\nwear 0 1 0\ntie 0 0 1\n");
    // In the synthetic ratings, a sentence is similar to itself and dissimilar to its reversal.
    let mut rated = "phrase1\tphrase2\trating\n".to_owned();
    let mut pairs = "premise\thypothesis\tlabel\n".to_owned();
    for line in include_str!("../../datasets/toy/parallelepiped.txt").lines() {
        let swapped = Vec::from_iter(line.split(' ').rev()).join(" ");
        rated += &format!("{line}\t{line}\t7\n{line}\t{line}\t6\n{line}\t{swapped}\t1\n");
        pairs += &format!(
            "{line}\t{line}\tENTAILMENT\n{line}\t{swapped}\tneutral\n{line}\tno {line}\tcontradiction\n"
        );
    }
    shell.write("rated.tsv", rated);
    shell.write(
        "held.tsv",
        ["subject verb object\n", include_str!("../../datasets/toy/parallelepiped.txt")].concat(),
    );
    shell.write("relative.dev", "OBJ tie_N: thing_N that king_N wear_V\nOBJ palace_N: thing_N that king_N live_V\nSBJ queen_N: thing_N that wear_V dress_N \n");
    let data = "--data rated.tsv --data held.tsv --data relative.dev";
    let results = &shell.run_json(&format!(
        "study phrases -m dcs.psm {data} --plain plain.psm --vectors vectors.txt -o out"
    ))[0];
    assert!(get_test_score(results, "rated", "DCS") > 0.8);
    assert_eq!(
        [get_test_score(results, "held", "DCS"), get_test_score(results, "relative", "DCS")],
        [1.0, 1.0]
    );
    assert_eq!(results["tests"][2]["methods"].as_array().unwrap().len(), 4);
    assert!(shell.read_text("out/items.tsv").contains("\tpeople\t6.5\n"));
    shell.assert_fails(
        "study phrases -m dcs.psm --data vectors.txt -o out",
        "unknown format of phrases",
    );
    shell.assert_fails(
        "study phrases -m dcs.psm --data held.tsv --plain dcs.psm -o out",
        "--no-matrices",
    );

    shell.write("pairs.tsv", pairs);
    let results = &shell.run_json("study entailment -m dcs.psm --data pairs.tsv -o out")[0];
    assert!(
        get_test_score(results, "pairs", "without vectors") == 1.0
            && get_test_score(results, "pairs", "overlap and negation") < 0.9
    );
    shell.write("sale.conllu", SALE);
    shell.write("sick.txt", "pair_ID\tsentence_A\tsentence_B\tentailment_judgment\n1\tA man sells banned drugs.\ta man sells banned drugs\tENTAILMENT\n2\tAn old otter eats eels\tOtters eat\tNEUTRAL\n");
    shell.assert_fails(
        "study entailment -m dcs.psm --data sick.txt -o out",
        "sick.txt, line 2: \"A man sells banned drugs.\" is not valid tree notation",
    );
    let results =
        &shell.run_json("study entailment -m dcs.psm --data sick.txt --data sale.conllu -o out")[0];
    assert!(
        results["notes"][0].as_str().unwrap().starts_with("1 pairs have a sentence with no tree")
    );
}

#[test]
fn dcs_studies_report_degenerate_gold_files() {
    let shell = train_toy_model();
    shell.write("flat.tsv", "phrase1\tphrase2\trating\nking\tqueen\t3\nking\totter\t3\n");
    shell.write("flat.csv", "OBJECT,VERB,SUBJECT\ntie,wear,king\n");
    let results =
        &shell.run_json("study phrases -m dcs.psm --data flat.tsv --data flat.csv -o out")[0];
    let [rated, swapped] = [0, 1].map(|index| &results["tests"][index]);
    let first_method = &rated["methods"][0];
    assert_eq!(
        json!([rated["name"], first_method["dev"], first_method["test"]]),
        json!(["flat.tsv", null, null])
    );
    assert_eq!(swapped["metric"], "share told from their swap");
    assert!(!shell.read_text("out/report.html").contains("NaN"));
    shell.assert_fails(
        "study phrases -m dcs.psm --data flat.tsv --vectors out/items.tsv -o out",
        "would replace an input",
    );

    let long = format!("king({}queen)", "queen, ".repeat(300));
    let rows = format!("entailment\tking\tking\n-\tking\tqueen\nneutral\t{long}\tking\n");
    shell.write("pairs.tsv", format!("gold_label\tsentence1\tsentence2\n{rows}"));
    let notes = &shell.run_json("study entailment -m dcs.psm --data pairs.tsv -o out")[0]["notes"];
    assert!(notes[0].as_str().unwrap().contains("too long for inference"));
    assert_eq!(notes[1], "1 pairs have no label, and are left out.");
}
