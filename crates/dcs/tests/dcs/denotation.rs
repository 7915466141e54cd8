use fastrand::Rng;
use polysem_dcs::{Field, Tree, TupleId, World, WorldBuilder};
use polysem_io::{Progress, Source};

use crate::random;
use crate::trees::format_conllu;

fn read_world(name: &str, text: &str) -> World {
    World::read(&[Source::memory(name, text.to_owned())], false, &Progress::default()).unwrap()
}

fn list_answers<'w>(world: &'w World, tree: &str) -> Vec<&'w str> {
    world.answers(&tree.parse().unwrap()).unwrap().into_iter().map(|answer| answer.word).collect()
}

#[test]
fn denote_selects_tuples_that_satisfy_nested_constraints() {
    let mut builder = WorldBuilder::default();
    for (word, name) in
        [("man", "John"), ("man", "Mike"), ("drug", "Aspirin"), ("drug", "Thalidomide")]
    {
        builder.add_tuple(word, &[(Field::Arg, name)]);
    }
    for (verb, subject, object) in [
        ("ban", "Canada", "Thalidomide"),
        ("ban", "Canada", "Absinthe"),
        ("sell", "John", "Aspirin"),
        ("sell", "John", "Absinthe"),
        ("sell", "Mary", "Thalidomide"),
        ("sell", "Mike", "Thalidomide"),
    ] {
        builder.add_tuple(verb, &[(Field::Subj, subject), (Field::Comp, object)]);
    }
    let world = builder.finish();
    let tree = "sell(SUBJ: man, COMP: drug(COMP of ban))".parse().unwrap();
    let [sale] = world.denote(&tree).unwrap()[..] else { panic!("expected exactly one tuple") };
    let features = world.features(sale).map(|(field, value)| (field, world.value_name(value)));
    assert_eq!(Vec::from_iter(features), [("SUBJ", "mike"), ("COMP", "thalidomide")]);
    assert_eq!(list_answers(&world, "drug(COMP of ban)"), ["thalidomide"]);
    assert_eq!(list_answers(&world, "Canada ban ?"), ["absinthe", "thalidomide"]);
}

/// Returns whether `assigned_tuples`, the tuples of the first nodes, extends to an assignment of
/// tuples to all nodes that satisfies every edge.
fn can_be_completed(world: &World, tree: &Tree, assigned_tuples: &[TupleId]) -> bool {
    let Some(node) = tree.nodes().get(assigned_tuples.len()) else { return true };
    let get_value = |tuple, field: &Field| {
        world.features(tuple).find(|&(name, _)| name == field.as_str()).map(|(_, value)| value)
    };
    let edge = node.edge.as_ref().unwrap();
    world.lookup_tuples(&node.word).iter().any(|&tuple| {
        let child_value = get_value(tuple, &edge.child_field);
        child_value.is_some()
            && child_value == get_value(assigned_tuples[edge.parent], &edge.parent_field)
            && can_be_completed(world, tree, &[assigned_tuples, &[tuple]].concat())
    })
}

/// Calls `check` with random worlds and trees, and asserts that both empty and nonempty
/// denotations are frequent.
fn for_each_case(seed: u64, mut check: impl FnMut(&World, &Tree, Vec<TupleId>, &mut Rng)) {
    let mut rng = Rng::with_seed(seed);
    let mut nonempty_count = 0;
    for _ in 0..1000 {
        let world = random::generate_world(&mut rng);
        let tree = random::generate_tree(rng.usize(2..7), &mut rng);
        let denotation = world.denote(&tree).unwrap();
        nonempty_count += usize::from(!denotation.is_empty());
        check(&world, &tree, denotation, &mut rng);
    }
    assert!((200..800).contains(&nonempty_count), "{nonempty_count}");
}

#[test]
fn denote_matches_backtracking_search() {
    for_each_case(1, |world, tree, denotation, rng| {
        let roots = world.lookup_tuples(&tree.nodes()[0].word).iter().copied();
        assert_eq!(
            denotation,
            Vec::from_iter(roots.filter(|&root| can_be_completed(world, tree, &[root])))
        );
        let rerooted = tree.rooted_at(rng.usize(..tree.nodes().len()));
        assert_eq!(world.denote(&rerooted).unwrap().is_empty(), denotation.is_empty(), "{tree}");
    });
}

/// Returns whether every path leads from its first word's tuples to some tuple of its last word.
fn are_paths_inhabited(world: &World, tree: &Tree) -> bool {
    let adjacency = tree.build_adjacency_list();
    let get_tuples = |node: usize| world.lookup_tuples(&tree.nodes()[node].word);
    let mut stack =
        Vec::from_iter((0..adjacency.len()).map(|node| (node, node, get_tuples(node).to_vec())));
    while let Some((previous, current, reached)) = stack.pop() {
        if !get_tuples(current).iter().any(|tuple| reached.contains(tuple)) {
            return false;
        }
        for edge in adjacency[current].iter().filter(|edge| edge.target != previous) {
            let [source_field, target_field] = edge.fields;
            let values = world.project(&reached, source_field);
            stack.push((current, edge.target, world.compute_inverse_image(&values, target_field)));
        }
    }
    true
}

#[test]
fn denote_satisfies_theorem_1_but_not_its_converse() {
    let mut counterexample_count = 0;
    for_each_case(2, |world, tree, denotation, _| match denotation.is_empty() {
        true => counterexample_count += usize::from(are_paths_inhabited(world, tree)),
        false => assert!(are_paths_inhabited(world, tree), "{tree}"),
    });
    assert!(counterexample_count > 0);
}

#[test]
fn project_satisfies_equation_2_with_equality_for_inverse_image() {
    let mut strict_subset_count = 0;
    for_each_case(3, |world, tree, _, rng| {
        let root_tuples = world.lookup_tuples(&tree.nodes()[0].word);
        let field = random::generate_field(rng);
        let [first, second] =
            [(); 2].map(|()| Vec::from_iter(root_tuples.iter().copied().filter(|_| rng.bool())));
        let compute_both_sides = |first: &[TupleId]| {
            let both = Vec::from_iter(first.iter().copied().filter(|tuple| second.contains(tuple)));
            (
                world.project(&both, &field),
                &world.project(first, &field) & &world.project(&second, &field),
            )
        };
        let (projected_intersection, intersection) = compute_both_sides(&first);
        assert!(projected_intersection.is_subset(&intersection));
        strict_subset_count += usize::from(projected_intersection != intersection);

        let values = world.project(&first, &field);
        let image = world.compute_inverse_image(&values, &field);
        assert_eq!(world.project(&image, &field), values);
        let (projected_intersection, intersection) = compute_both_sides(&image);
        assert_eq!(projected_intersection, intersection);
    });
    assert!(strict_subset_count > 0);
}

#[test]
fn add_tree_makes_denotation_of_that_tree_nonempty() {
    let mut rng = Rng::with_seed(4);
    let trees = std::iter::repeat_with(|| random::generate_tree(rng.usize(1..8), &mut rng));
    for tree in trees.filter(|tree| !tree.compute_asserted_mask().contains(&false)).take(300) {
        let mut builder = WorldBuilder::default();
        builder.add_tree(&tree);
        assert!(!builder.finish().denote(&tree).unwrap().is_empty(), "{tree}");
    }
}

#[test]
fn read_unifies_names_but_not_common_nouns_across_sentences() {
    let text = [
        "New/PROPN/2/compound Zealand/PROPN/5/nsubj be/AUX/5/cop a/DET/5/det country/NOUN/0/root",
        "New/PROPN/2/compound Zealand/PROPN/3/nsubj ban/VERB/0/root drug/NOUN/3/obj Laudanum/PROPN/4/appos",
        "club/NOUN/2/nsubj ban/VERB/0/root drug/NOUN/2/obj",
        "man/NOUN/2/nsubj sell/VERB/0/root drug/NOUN/2/obj",
        "woman/NOUN/2/nsubj sell/VERB/0/root Laudanum/PROPN/2/obj",
        "child/NOUN/3/nsubj never/ADV/3/advmod sell/VERB/0/root Laudanum/PROPN/3/obj",
    ];
    let world = read_world("facts.conllu", &text.map(format_conllu).concat());
    assert_eq!(list_answers(&world, "drug(COMP of ban(SUBJ: country))"), ["laudanum"]);
    assert_eq!(list_answers(&world, "? sell drug(COMP of ban)"), ["woman"]);
    assert_eq!(list_answers(&world, "country"), ["new zealand"]);
    let error = world.denote(&"not sell".parse().unwrap()).unwrap_err();
    assert!(error.to_string().contains("cannot express \"not\""), "{error}");
}

#[test]
fn read_gives_same_answers_for_table_and_notation() {
    let table = read_world(
        "facts.csv",
        "Subject,Verb,Object\nTarka,is,otter\nTarka,live_in,Devon\nTarka,is,shy",
    );
    let notation =
        read_world("facts.txt", "Tarka is otter\nlive(SUBJ: Tarka, in: Devon)\nshy(SUBJ: Tarka)");
    for world in [&table, &notation] {
        assert_eq!(list_answers(world, "live(SUBJ: otter(SUBJ of shy), in: ?)"), ["devon"]);
        assert_eq!(list_answers(world, "? is otter"), ["tarka"]);
        assert_eq!(list_answers(world, "?(SUBJ: Tarka, in: Devon)"), ["live"]);
        assert!(list_answers(world, "live(in: otter, SUBJ: ?)").is_empty());
    }
}

#[test]
fn read_accepts_maximum_width_and_depth() {
    let ids = 2..=Tree::MAX_NODES;
    let wide = String::from_iter(ids.clone().map(|_| " swim/VERB/1/parataxis"));
    let world = read_world("wide.conllu", &format_conllu(&format!("swim/VERB/0/root{wide}")));
    assert_eq!(world.lookup_tuples("swim").len(), Tree::MAX_NODES);

    let deep = String::from_iter(ids.map(|id| format!(" w{id}/NOUN/{}/nmod:poss", id - 1)));
    let world = read_world("deep.conllu", &format_conllu(&format!("w1/NOUN/0/root{deep}")));
    assert_eq!(list_answers(&world, "w4095(of: ?)"), ["w4096"]);
}

#[test]
fn describe_tuple_labels_the_fields_of_a_denotation() {
    let world = read_world("facts.tsv", "subject\tverb\tobject\ncanada\tban\tthalidomide\n");
    let tuples = world.denote(&"ban".parse().unwrap()).unwrap();
    let description = serde_json::to_string(&world.describe_tuple(tuples[0])).unwrap();
    assert_eq!(
        description,
        r#"{"word":"ban","fields":{"SUBJ":["canada"],"COMP":["thalidomide"]}}"#
    );
    assert_eq!(world.describe_tuple(99), None);
    assert_eq!(world.find_unknown_words(&"ban(SUBJ: peru, COMP: ?)".parse().unwrap()), ["peru"]);
}
