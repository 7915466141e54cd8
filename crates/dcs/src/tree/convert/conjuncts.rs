//! Converts words that are coordinated by "and" or "or".

use super::{Edge, Field, ScopeOperator, TreeConverter, WordClass, create_conjunction_edge};

impl TreeConverter<'_, '_> {
    /// Returns the edge of the conjunct at `index`. A predicate attaches to the subject of `previous`,
    /// and any other conjunct copies the edge of `previous`. Also propagates shared operators.
    pub(super) fn attach_conjunct(&mut self, index: usize, previous: usize) -> Edge {
        if self.nodes[index].operators.contains(&ScopeOperator::OR) {
            self.propagate_or(previous);
        }
        let is_clause = self.has_dependent(index, &["nsubj", "nsubj:pass", "expl"]);
        let is_predicate = self.nodes[index].class == Some(WordClass::Verb)
            || self.has_dependent(previous, &["cop"]);
        let edge = match (self.find_subject(previous), &self.nodes[previous].edge) {
            (Some(subject), _) if is_predicate && !is_clause => {
                let child_field = if self.is_passive_conjunct(index, previous) {
                    Field::Comp
                } else {
                    self.select_subject_field(index)
                };
                Edge { parent: subject, parent_field: Field::Arg, child_field }
            }
            (_, Some(edge)) if !is_clause => match self.find_adposition_field(index) {
                Some(parent_field) if matches!(edge.parent_field, Field::Marked(_)) => {
                    Edge { parent_field, ..edge.clone() }
                }
                _ => edge.clone(),
            },
            _ => return create_conjunction_edge(previous),
        };
        self.nodes[index].is_alias = self.nodes[previous].is_alias;
        // In "does not sing and dance" or "may sing and dance", the operator has scope over both.
        if !self.has_dependent(index, &["aux", "cop", "det"])
            && self.nodes[index].operators.is_empty()
        {
            let operators = self.nodes[previous].operators.iter().copied();
            self.nodes[index].operators =
                operators.filter(|operator| !operator.is_quantifier()).collect();
        }
        edge
    }

    /// Returns whether the conjunct at `index` is passive. A bare past participle inherits the
    /// passive auxiliary of `previous`.
    fn is_passive_conjunct(&self, index: usize, previous: usize) -> bool {
        self.has_dependent(index, &["aux:pass"])
            || self.source.words[index].is_past_participle()
                && !self.has_dependent(index, &["aux", "obj"])
                && self.has_dependent(previous, &["aux:pass"])
    }

    /// Marks the earlier alternatives of "A, B or C", since only the last one has the "or".
    fn propagate_or(&mut self, mut conjunct: usize) {
        while !self.nodes[conjunct].operators.contains(&ScopeOperator::OR) {
            self.nodes[conjunct].operators.push(ScopeOperator::OR);
            let link = self.source.links[conjunct];
            if let Some(head) = link.head.filter(|_| link.relation == "conj") {
                conjunct = head;
                continue;
            }
            // This is the first conjunct. Mark its dependents that have no conjunction themselves.
            let dependents = self.source.dependents(conjunct, "conj");
            let unmarked =
                Vec::from_iter(dependents.filter(|&other| !self.has_dependent(other, &["cc"])));
            for other in unmarked {
                let operators = &mut self.nodes[other].operators;
                if !operators.contains(&ScopeOperator::OR) {
                    operators.push(ScopeOperator::OR);
                }
            }
            return;
        }
    }
}
