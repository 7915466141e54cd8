//! `polysem._native`, which the typed functions and classes in `python/polysem` call.
//!
//! Each function converts its arguments, makes a library call, and converts the result.

#![allow(missing_debug_implementations, reason = "only Python calls this crate")]

mod arrays;
mod association;
mod cache;
mod command;
mod concepts;
mod context;
mod count;
mod data;
mod dcs;
mod encoder;
mod error;
mod files;
mod induction;
mod inputs;
mod keywords;
mod lattice;
mod monitor;
mod results;
mod senses;
mod shapes;
mod similarity;
mod space;
mod study;
mod tasks;
mod tensor;
mod threads;
mod trees;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        arrays::{build_matrix, build_model, build_vectors, get_entries, weigh_matrix},
        association::{find_associates, fit_measure},
        command::{main, run_command},
        concepts::{ConceptStream, compute_stabilities, count_concepts, find_cover, mine_concepts},
        context::{
            build_context, build_context_from_baskets, build_context_from_pairs, compute_extent,
            compute_intent, find_rules, reshape_context, scale_values,
        },
        count::{Corpus, count_texts, merge_models, sum_frequencies},
        data::Data,
        dcs::{
            compare_trees, compose_vectors, find_answers, find_similar_trees, score_triples,
            train_dcs,
        },
        files::{
            load_bundled_model, load_dataset, load_model_bytes, save_dataset, save_picture,
            serialize_dataset,
        },
        induction::{compare_corpora, induce_senses},
        lattice::Lattice,
        results::Renderer,
        senses::{
            build_concordance, build_sense_vectors, find_inventory, find_senses,
            find_triple_senses, tag_texts,
        },
        shapes::{find_pairs, measure_points, measure_words},
        similarity::{complete_category, find_subspaces, score_pair, score_pairs},
        space::{compute_cosines, find_neighbours, get_vectors, reduce_space, solve_analogies},
        study::{run_study, save_report},
        tasks::{choose_option, coin_words, recall_words},
        tensor::{
            build_tensor, factor_tensor, find_triconcepts, get_tensor_entries, read_tensor,
            select_tensor, unfold_tensor,
        },
        threads::{end_idle_threads, set_threads},
        trees::{denote_tree, infer_entailment, parse_tree, read_trees},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_DRAWN_CONCEPTS: u64 = polysem::concepts::LatticeOptions::MAX_DRAWN_CONCEPTS;
}
