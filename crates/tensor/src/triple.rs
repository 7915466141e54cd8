//! The in-memory types that a subject-verb-object tensor is built from.

use polysem_io::Result;

use crate::{Tensor, TensorBuilder};

/// A subject, a verb and an object, with a weight.
///
/// With any owned or borrowed string type `S` and any [`TripleCount`] `W`, it is implemented for
/// `[S; 3]`, `(S, S, S)`, `(S, S, S, W)`, `([S; 3], W)`, `((S, S, S), W)` and references to them.
/// Implement it to pass a custom record type to [`Tensor::from_triples`].
pub trait AsTriple {
    /// Returns the subject, the verb and the object.
    fn words(&self) -> [&str; 3];

    /// Returns the weight, which is 1 by default.
    fn weight(&self) -> f64 {
        1.0
    }
}

/// A numeric type that can be the weight of an [`AsTriple`].
pub trait TripleCount {
    /// Converts the number to the nearest `f64`.
    fn to_weight(&self) -> f64;
}

macro_rules! impl_triple_count {
    ($($number:ty),*) => {$(
        impl TripleCount for $number {
            fn to_weight(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

impl_triple_count!(f32, f64, i32, i64, u8, u16, u32, u64, usize);

impl<W: TripleCount> TripleCount for &W {
    fn to_weight(&self) -> f64 {
        W::to_weight(self)
    }
}

impl<S: AsRef<str>> AsTriple for [S; 3] {
    fn words(&self) -> [&str; 3] {
        self.each_ref().map(S::as_ref)
    }
}

impl<S: AsRef<str>, V: AsRef<str>, O: AsRef<str>> AsTriple for (S, V, O) {
    fn words(&self) -> [&str; 3] {
        [self.0.as_ref(), self.1.as_ref(), self.2.as_ref()]
    }
}

impl<S: AsRef<str>, V: AsRef<str>, O: AsRef<str>, W: TripleCount> AsTriple for (S, V, O, W) {
    fn words(&self) -> [&str; 3] {
        [self.0.as_ref(), self.1.as_ref(), self.2.as_ref()]
    }

    fn weight(&self) -> f64 {
        self.3.to_weight()
    }
}

impl<T: AsTriple, W: TripleCount> AsTriple for (T, W) {
    fn words(&self) -> [&str; 3] {
        self.0.words()
    }

    fn weight(&self) -> f64 {
        self.0.weight() * self.1.to_weight()
    }
}

impl<T: AsTriple> AsTriple for &T {
    fn words(&self) -> [&str; 3] {
        T::words(self)
    }

    fn weight(&self) -> f64 {
        T::weight(self)
    }
}

impl Tensor {
    /// Builds a subject × verb × object tensor. The weights of equal triples are summed.
    ///
    /// ```
    /// use polysem_tensor::Tensor;
    ///
    /// let unweighted = Tensor::from_triples([["otter", "eat", "eel"], ["otter", "eat", "eel"]])?;
    /// let weighted = Tensor::from_triples([("otter".to_owned(), "eat", "eel", 2)])?;
    /// assert_eq!(unweighted.weights(), weighted.weights());
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `InvalidEntry` with the index of a triple whose weight is negative or not finite,
    /// and `Empty` if no weight is positive.
    pub fn from_triples(triples: impl IntoIterator<Item = impl AsTriple>) -> Result<Self> {
        let mut builder = TensorBuilder::default();
        for triple in triples {
            builder.add(&triple.words(), triple.weight())?;
        }
        builder.finish()
    }
}
