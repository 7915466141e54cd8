//! The results of Maeda (2023) for Google's analogies on 7.9 billion tokens of Wikipedia. The study
//! only prints them for comparison.

use super::sample::QuadrupleKind;

/// Tables 4.1 and 4.2: the mean and the variance of the analogies and of random quadruples, and *t*.
const SPACES: [(&str, [[f64; 2]; 2], f64); 4] = [
    ("logfreq10000", [[0.331, 0.0066], [0.436, 0.0058]], 116.22),
    ("logfreq1000", [[0.297, 0.0069], [0.353, 0.0095]], 53.94),
    ("svd10000", [[0.332, 0.0066], [0.435, 0.0059]], 113.39),
    ("svd1000", [[0.302, 0.0068], [0.357, 0.0093]], 53.51),
];

/// Tables 4.3 and 4.5, for logfreq10000: the mean, and the proportion in which pairing 1 is best.
const SECTIONS: [(&str, [f64; 2]); 14] = [
    ("capital-common-countries", [0.327, 0.9328]),
    ("capital-world", [0.338, 0.9648]),
    ("city-in-state", [0.341, 0.5492]),
    ("currency", [0.296, 0.6943]),
    ("family", [0.257, 0.7273]),
    ("gram1-adjective-to-adverb", [0.369, 0.5363]),
    ("gram2-opposite", [0.358, 0.7241]),
    ("gram3-comparative", [0.289, 0.9189]),
    ("gram4-superlative", [0.277, 0.8966]),
    ("gram5-present-participle", [0.336, 0.6042]),
    ("gram6-nationality-adjective", [0.331, 0.9561]),
    ("gram7-past-tense", [0.331, 0.5513]),
    ("gram8-plural", [0.325, 0.8769]),
    ("gram9-plural-verbs", [0.326, 0.8138]),
];

/// Returns the mean and the variance of the normalized distance.
pub fn get_moments(space_name: &str, kind: QuadrupleKind) -> Option<[f64; 2]> {
    let (_, moments, _) = SPACES.iter().find(|(name, ..)| *name == space_name)?;
    moments.get(kind as usize).copied()
}

pub fn get_t_statistic(space_name: &str, kind: QuadrupleKind) -> Option<f64> {
    let (.., t) = SPACES.iter().find(|(name, ..)| *name == space_name)?;
    (kind == QuadrupleKind::Random).then_some(*t)
}

pub fn get_section_results(section_name: &str) -> Option<[f64; 2]> {
    SECTIONS.iter().find(|(name, _)| *name == section_name).map(|&(_, results)| results)
}
