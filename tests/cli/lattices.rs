//! `lattice`, `implications`, and the stability, cover, neighbour and level modes of `concepts`.

use serde_json::{Value, json};

use crate::concepts::generate_contranominal_scale;
use crate::formal_contexts::POND;
use crate::shell::Shell;

const SPECIAL_LABELS: [&str; 6] =
    ["<b>&", "50%_a", "水の中に住む", "\\N {x} \"q\" #1 ~^$", "</script>", "WWWWWWWWWWWW"];

fn create_pond_context() -> Shell {
    let shell = Shell::new();
    shell.write("pond.cxt", POND);
    shell
}

/// Creates `odd.cxt`, in which each of three objects lacks one of three attributes.
fn create_special_label_context() -> Shell {
    let shell = Shell::new();
    shell.write("odd.cxt", format!("B\n\n3\n3\n\n{}\n.XX\nX.X\nXX.\n", SPECIAL_LABELS.join("\n")));
    shell
}

#[test]
fn lattice_counts_match_known_toy_sizes() {
    let shell = Shell::with_toy();
    let subjects = "king queen man woman kings queens men women".split(' ');
    let subjects = subjects.map(|word| format!(" --keep-object {word}")).collect::<String>();
    let objects = "tie dress palace house alone together".split(' ');
    let objects = objects.map(|word| format!(" --keep-attribute {word}")).collect::<String>();
    let verbs = " --keep-attribute wear --keep-attribute live --keep-attribute eat";
    shell.write("today.txt", shell.read_text("toy.txt").replace('\n', " today\n"));
    shell.run("count today.txt -o today.psm");
    for (input, concepts, edges) in [
        (format!("toy.psm --weight count{subjects}{objects}{verbs}"), 28, 62),
        (format!("toy.psm --weight count{subjects}{objects}"), 28, 62),
        ("toy.psm --weight count".into(), 74, 172),
        ("toy.psm --threshold 0.6932".into(), 60, 142),
        ("toy.psm --weight count --threshold 2".into(), 8, 12),
        ("today.psm --weight count".into(), 148, 418),
    ] {
        assert_eq!(
            shell.run_json(&format!("lattice {input} --count")),
            [json!({"concepts": concepts, "edges": edges})],
            "{input}"
        );
    }
}

#[test]
fn lattice_writes_concepts_and_edges_as_json() {
    let shell = create_pond_context();
    let run_lattice = |options: &str| {
        serde_json::from_str::<Value>(&shell.run(&format!("lattice pond.cxt -o -{options}")))
            .unwrap()
    };
    let lattice = run_lattice("");
    assert_eq!(lattice["concepts"][0], json!({"extent": ["otter", "heron", "newt"], "intent": []}));
    assert_eq!(
        [&lattice["concepts"], &lattice["edges"]].map(|list| list.as_array().unwrap().len()),
        [6, 7]
    );
    assert_eq!(
        run_lattice(" --attribute swims --min-extent 1 --no-extents"),
        json!({
            "concepts": [{"support": 2, "intent": ["swims"]}, {"support": 1, "intent": ["swims", "lays eggs"]}],
            "edges": [[0, 1]],
        })
    );
    assert_eq!(run_lattice(" --min-extent 9"), json!({"concepts": [], "edges": []}));
    assert_eq!(shell.run("lattice pond.cxt --top 4 --count"), "4 concepts, 3 edges\n");
}

#[test]
fn lattice_escapes_labels_in_every_format() {
    let shell = create_special_label_context();
    let render = |format: &str| shell.run(&format!("lattice odd.cxt --to {format}"));
    for format in ["svg", "html", "dot"] {
        let text = render(format);
        assert!(
            [">&lt;b&gt;&amp;<", ">50%_a<", ">水の中に住む<", ">&lt;/script&gt;<"]
                .iter()
                .all(|label| text.contains(label))
        );
        assert!(!text.contains("<b>"), "{format}");
    }
    assert!(render("dot").contains(r">\\N {x} &quot;q&quot;"));
    let tex = render("tex");
    for part in [
        r"{\textless{}b\textgreater{}\&}",
        r"{50\%\_a}",
        "{水の中に住む}",
        r"\textbackslash{}N \{x\}",
        "luatexja",
    ] {
        assert!(tex.contains(part), "{part}");
    }
    assert_eq!(render("svg --threads 1"), render("svg --threads 3"));
}

#[test]
fn lattice_rejects_oversized_or_empty_diagrams() {
    let shell = create_pond_context();
    shell.write("huge.dat", generate_contranominal_scale(60));
    shell.assert_fails(
        "lattice huge.dat -o big.svg",
        "over 1000 concepts: too many to draw\n  --min-extent N",
    );
    shell.assert_fails("lattice huge.dat -o big.json --max-concepts 5000", "over 5000 concepts");
    shell.assert_fails("lattice pond.cxt -o pond.png", "unknown format");
    shell
        .assert_fails("lattice pond.cxt -o pond.cxt --to svg", "the output would replace an input");
    shell.assert_fails("lattice pond.cxt -o none.svg --min-extent 9", "nothing to draw");
    assert!(!shell.path("big.svg").exists());
    shell.run("lattice huge.dat -o top.svg --min-extent 59 --no-extents");
    assert_eq!(shell.read_text("top.svg").matches(">59</text>").count(), 61);
}

#[test]
fn implications_lists_and_tests_rules() {
    let shell = create_pond_context();
    for (options, expected) in [
        ("", "{flies} → {lays eggs}\tsupport=1\n"),
        (" --count --min-support 2", "0\n"),
        (
            " --json",
            "{\"premise\":[\"flies\"],\"conclusion\":[\"lays eggs\"],\"support\":1,\"confidence\":1}\n",
        ),
        (" --min-confidence 50% --count", "6\n"),
        (
            " --min-confidence 0.6 --min-support 2 --drop-attribute swims",
            "{} → {lays eggs}\tsupport=2\tconfidence=0.6667\n",
        ),
        (" --if flies", "{flies} → {lays eggs}\tsupport=1\n"),
        (" --if swims --then swims", "yes: it holds for 2 of 2 objects\n"),
        (" --then swims", "no: it holds for 2 of 3 objects, and not for heron\n"),
        (
            " --if flies --then swims --json",
            "{\"holds\":false,\"support\":0,\"confidence\":0,\"counterexamples\":[\"heron\"]}\n",
        ),
    ] {
        assert_eq!(shell.run(&format!("implications pond.cxt{options}")), expected);
    }
    shell.assert_fails(
        "implications pond.cxt --min-confidence 80",
        "expected a proportion from 0 to 1",
    );
    shell.assert_fails("implications pond.cxt --if flys", "did you mean \"flies\"");
}

#[test]
fn concepts_prints_stability_cover_neighbours_and_levels() {
    let shell = create_pond_context();
    shell.write("skill.csv", "otter,swims,3\nheron,swims,1\nheron,flies,2\n");
    for (options, expected) in [
        (
            "pond.cxt --top 1 --by stability",
            "{otter, newt} × {swims}\tsupport=2\tarea=2\tdelta=1\tstability=0.5\tbits=1\n",
        ),
        (
            "pond.cxt --stability --min-intent 3 --no-extents --json",
            "{\"support\":0,\"intent\":[\"swims\",\"flies\",\"lays eggs\"],\"area\":0,\"delta\":null,\"stability\":1.0,\"bits\":null}\n",
        ),
        ("pond.cxt --top 1 --by stability --to fimi", "0 (2)\n 1 3\n"),
        ("pond.cxt --cover --count", "3\n"),
        ("pond.cxt --cover --coverage 0.4", "{otter, newt} × {swims}\tgain=2\tcoverage=0.4\n"),
        (
            "pond.cxt --neighbours --attribute swims --no-extents",
            "3 × {}\tplace=upper\n2 × {swims}\tplace=self\n1 × {swims, lays eggs}\tplace=lower\n",
        ),
        ("skill.csv --levels 1,2,3 --min-extent 1 --min-intent 1 --count", "4\n"),
        (
            "skill.csv --levels 1,2,3 --min-extent 1 --min-intent 1 --limit 2",
            "{otter} × {swims}\tlevel=3\n{heron} × {flies}\tlevel=2\n",
        ),
    ] {
        assert_eq!(shell.run(&format!("concepts {options}")), expected);
    }
    shell.assert_fails("concepts pond.cxt --levels 1,2", "--levels requires a matrix");
    shell.assert_fails("concepts pond.cxt --cover --min-extent 2", "cannot be used with");
    shell.assert_fails("concepts pond.cxt --cover --to fimi", "--to must be text or json");
}

/// `lattice_page.js` simulates user input on the page, and reports the resulting state.
#[test]
#[ignore = "needs chromium on PATH"]
fn lattice_page_works_in_a_browser() {
    let shell = create_special_label_context();
    let page = shell.run("lattice odd.cxt --to html")
        + "<script>"
        + include_str!("lattice_page.js")
        + "</script>";
    let dom = shell.render_in_browser(&page);
    let report =
        dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).unwrap().0;
    let report: Value = serde_json::from_str(
        &report.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
    )
    .unwrap();
    let mut labels = SPECIAL_LABELS;
    labels.sort_unstable();
    let expected = json!({
        "labels": labels, "overlaps": 0, "outside": 0, "bold": 0,
        "clicked": [[SPECIAL_LABELS[2]], [SPECIAL_LABELS[3], SPECIAL_LABELS[4]]],
        "matches": "1 node", "searchResult": [[SPECIAL_LABELS[0], SPECIAL_LABELS[1]], [SPECIAL_LABELS[5]]],
        "zoomed": true, "panned": true, "fitted": true,
    });
    assert_eq!(report, expected);
}
