use fastrand::Rng;
use polysem_dcs::{MatchKind, Model, TrainOptions, Tree, entail, train};
use polysem_io::{Progress, Source};

use crate::{random, vectors};

/// Returns whether `targets`, the premise nodes of the first hypothesis nodes, extends to a
/// homomorphism that preserves all words and edges.
fn has_embedding(premise: &Tree, hypothesis: &Tree, targets: &[usize]) -> bool {
    let Some(node) = hypothesis.nodes().get(targets.len()) else { return true };
    let adjacency = premise.build_adjacency_list();
    (0..adjacency.len()).any(|target| {
        let has_edge = node.edge.as_ref().is_none_or(|edge| {
            adjacency[targets[edge.parent]].iter().any(|candidate| {
                candidate.target == target
                    && candidate.fields == [&edge.parent_field, &edge.child_field]
            })
        });
        has_edge
            && premise.nodes()[target].word == node.word
            && has_embedding(premise, hypothesis, &[targets, &[target]].concat())
    })
}

#[test]
fn entail_proves_exactly_the_embeddings_and_is_sound() {
    let mut rng = Rng::with_seed(1);
    let worlds = Vec::from_iter((0..20).map(|_| random::generate_world(&mut rng)));
    let mut proof_count = 0;
    for _ in 0..3000 {
        let premise = random::generate_tree(rng.usize(3..9), &mut rng);
        let rerooted = premise.rooted_at(rng.usize(..premise.nodes().len()));
        let subtree = rerooted.subtree(rng.usize(..rerooted.nodes().len()));
        let hypothesis =
            if rng.bool() { subtree } else { random::generate_tree(rng.usize(2..4), &mut rng) };
        let inference = entail(&premise, &hypothesis, None).unwrap();
        if [&premise, &hypothesis].iter().all(|tree| !tree.compute_asserted_mask().contains(&false))
        {
            assert_eq!(
                inference.proved,
                has_embedding(&premise, &hypothesis, &[]),
                "{premise} / {hypothesis}"
            );
        }
        let costs: f64 =
            inference.alignment.iter().map(|claim| claim.word_cost + claim.edge_cost).sum();
        assert!((inference.entailment - (-costs).exp()).abs() < 1e-5, "{premise} / {hypothesis}");
        for world in worlds.iter().filter(|_| inference.proved) {
            let [is_premise_true, is_hypothesis_true] =
                [&premise, &hypothesis].map(|tree| !world.denote(tree).unwrap().is_empty());
            assert!(is_hypothesis_true || !is_premise_true, "{premise} / {hypothesis}");
            proof_count += usize::from(is_premise_true);
        }
    }
    assert!(proof_count > 1000, "{proof_count}");
}

fn assert_verdicts(cases: &str, model: Option<&Model>) {
    for case in cases.trim().lines() {
        let [premise, hypothesis, expected] = Vec::from_iter(case.split('|').map(str::trim))[..]
        else {
            panic!("{case}")
        };
        let inference =
            entail(&premise.parse().unwrap(), &hypothesis.parse().unwrap(), model).unwrap();
        let prefix = if inference.proved { "proved " } else { "" };
        assert_eq!(format!("{prefix}{}", inference.verdict), expected, "{case}: {inference:?}");
    }
}

#[test]
fn entail_respects_scope_of_negations_and_hedges() {
    let cases = "
        otter(SUBJ of old) eat eel | otter eat eel | proved entailment
        otter eat eel | eel(COMP of eat(SUBJ: otter)) | proved entailment
        otter eat eel | otter eat something | proved entailment
        otter eat eel | otter(SUBJ of old) eat eel | neutral
        otter eat eel | eel eat otter | neutral
        eat(SUBJ: otter, and: swim(SUBJ: eel)) | swim(SUBJ: eel, and: eat(SUBJ: otter)) | proved entailment
        otter(SUBJ of old) eat eel | no otter eat eel | proved contradiction
        no otter eat eel | otter(SUBJ of old) eat eel | proved contradiction
        no otter(SUBJ of old) eat eel | otter eat eel | neutral
        no otter(SUBJ of old) eat eel | no otter eat eel | neutral
        no otter eat eel | no otter(SUBJ of old) eat eel | proved entailment
        no otter eat eel | otter | neutral
        no otter eat any eel | otter(SUBJ of not swim) eat eel | proved contradiction
        otter not eat eel | otter eat eel | contradiction
        otter eat eel | otter not eat eel | contradiction
        otter not eat eel | eat(SUBJ: otter) | neutral
        otter not eat eel | not eat(SUBJ: otter) | neutral
        otter not eat eel(SUBJ of old) | otter not eat eel | neutral
        otter not eat eel | otter not eat newt | neutral
        otter(SUBJ of old) not eat eel | otter not eat eel | proved entailment
        otter(SUBJ of not swim) eat eel | otter eat eel | proved entailment
        no otter not eat eel | no otter eat eel | neutral
        no otter eat no eel | no otter eat eel | neutral
        otter(with: not eel) | otter(with: eel) | contradiction
        every otter(SUBJ of old) eat eel | every otter eat eel | neutral
        few otter eat eel | otter eat eel | neutral
        otter may eat eel | otter eat eel | neutral
        otter may eat eel | otter must eat eel | neutral
        eat(COMP: or eel, COMP: or newt, COMP: or frog) | eat(COMP: or eel, COMP: or newt) | neutral
        deny(SUBJ: heron, COMP: otter eat eel) | otter eat eel | neutral
        swim(SUBJ: otter, if: rain/v) | swim(SUBJ: otter) | neutral
        swim(SUBJ: otter, if: not rain/v) | swim(SUBJ: otter, if: rain/v) | neutral
        say(SUBJ: heron, COMP: otter not eat eel) | say(SUBJ: heron, COMP: otter eat eel) | neutral
        say(SUBJ: heron, COMP: no otter eat eel) | say(SUBJ: heron, COMP: otter eat eel) | neutral
        otter eat nothing | otter eat something | proved contradiction
        otter never eat eel | otter does not eat eel | proved entailment
        otter doesn't eat eel | otter eat eel | contradiction
        swim(SUBJ: otter, without: fear) | fear | neutral
        otter may not eat eel | otter may eat eel | neutral
        nobody eat eel | eat(COMP: eel) | neutral
        otter can not eat eel | otter can eat eel | contradiction
        not eat(SUBJ: not young/n(SUBJ: mink)) | not eat(SUBJ: not young/n(SUBJ: otter)) | neutral
        otter eat eel(SUBJ of fake) | otter eat eel | neutral";
    assert_verdicts(cases, None);
    assert_verdicts(cases, Some(&vectors::train_test_model()));
}

#[test]
fn entail_substitutes_similar_words_with_model() {
    let model = vectors::train_test_model();
    let [premise, hypothesis] = ["mink eat eel", "otter eat eel"].map(|text| text.parse().unwrap());
    let [without_model, with_model] =
        [None, Some(&model)].map(|model| entail(&premise, &hypothesis, model).unwrap());
    assert!(with_model.entailment > without_model.entailment && !with_model.proved);
    let [without_model, with_model] =
        [without_model, with_model].map(|inference| inference.alignment[1].clone());
    assert_eq!((without_model.match_kind, without_model.support), (MatchKind::Missing, None));
    assert_eq!(
        (with_model.match_kind, with_model.support.as_deref()),
        (MatchKind::Similar, Some("mink"))
    );
}

#[test]
fn entail_does_not_substitute_word_with_negative_prefix() {
    let text =
        ["tie", "untie", "knot"].map(|verb| format!("sailor {verb} rope\nboy {verb} lace\n"));
    let options = TrainOptions { dimension: 8, ..TrainOptions::default() };
    let model = train(&[Source::text(text.concat())], &options, &Progress::default()).unwrap();
    let find_support = |verb: &str| {
        let [premise, claim] =
            [verb, "tie"].map(|verb| format!("boy {verb} lace").parse().unwrap());
        entail(&premise, &claim, Some(&model)).unwrap().alignment[0].support.clone()
    };
    assert_eq!(find_support("knot").as_deref(), Some("knot"));
    assert_ne!(find_support("untie").as_deref(), Some("untie"));
}
