//! Removes the verb "be" where an annotation scheme makes it a head.

use super::{Field, ScopeOperator, TreeConverter, create_conjunction_edge};

impl TreeConverter<'_, '_> {
    /// Replaces the node at `index` with its subject if it is "be", which has no content in "there
    /// is an otter" or "the otter is in the pond".
    pub(super) fn remove_be(&mut self, index: usize) {
        if self.nodes[index].word != "be" {
            return;
        }
        let children = Vec::from_iter(
            (0..self.nodes.len()).filter(|&child| self.nodes[child].parent() == Some(index)),
        );
        let subjects = Vec::from_iter(children.iter().copied().filter(|&child| {
            self.nodes[child].edge.as_ref().is_some_and(|edge| edge.parent_field == Field::Subj)
        }));
        // In a relative clause, the subject of "be" is its parent.
        let relative_edge =
            self.nodes[index].edge.as_ref().filter(|edge| edge.child_field == Field::Subj);
        let replacement = match (relative_edge, &subjects[..]) {
            (Some(edge), []) => edge.parent,
            (None, &[subject, ref other_subjects @ ..]) => {
                for &other in other_subjects {
                    self.nodes[other].edge = Some(create_conjunction_edge(index));
                }
                self.nodes[subject].edge = self.nodes[index].edge.clone();
                if self.root == Some(index) {
                    self.root = Some(subject);
                }
                subject
            }
            _ => return,
        };

        let operators = std::mem::take(&mut self.nodes[index]).operators;
        let other_children =
            Vec::from_iter(children.into_iter().filter(|&child| child != replacement));
        for &child in &other_children {
            if let Some(edge) = &mut self.nodes[child].edge {
                edge.parent = replacement;
            }
        }
        if other_children.is_empty() || self.has_dependent(index, &["expl"]) {
            // "There is not an otter" negates the existence of the subject.
            self.nodes[replacement].operators.extend(operators.iter().map(|&operator| {
                if operator == ScopeOperator::NOT { ScopeOperator::NO } else { operator }
            }));
        } else {
            for &child in &other_children {
                self.nodes[child].operators.extend(&operators);
            }
        }
    }
}
