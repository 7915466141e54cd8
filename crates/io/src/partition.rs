//! Partitioning of a job, for a job array or a cluster.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// 2³² divided by the golden ratio.
const FIBONACCI_MULTIPLIER: u32 = 0x9E37_79B9;

/// Partition *I* of *N*, written `I/N` and numbered from 1. The *N* partitions of a job are
/// disjoint, and cover it.
///
/// ```
/// use polysem_io::Partition;
///
/// let second: Partition = "2/3".parse()?;
/// assert_eq!(second.select_slice(&[1, 2, 3, 4, 5, 6]), [3, 4]);
/// let error = "0/3".parse::<Partition>().unwrap_err();
/// assert_eq!(error.to_string(), "`number` must be from 1 to 3, got 0");
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partition {
    index: u32,
    count: u32,
}

impl Partition {
    /// The whole job.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Returns partition `number` of `count`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] unless `number` is from 1 to `count`.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        if !(1..=count).contains(&number) {
            return Err(Error::invalid_parameter("number", number, format!("from 1 to {count}")));
        }
        Ok(Self { index: number - 1, count })
    }

    /// Returns this partition's slice of `items`. Consecutive partitions have adjacent slices.
    pub fn select_slice<T>(self, items: &[T]) -> &[T] {
        let [start, end] = [self.index, self.index + 1]
            .map(|index| (items.len() as u64 * u64::from(index) / u64::from(self.count)) as usize);
        &items[start..end]
    }

    /// Returns whether `task` belongs to this partition. Tasks are assigned by Fibonacci hashing,
    /// so any range of them is spread evenly, and periodic costs do not unbalance the partitions.
    pub fn contains_task(self, task: usize) -> bool {
        let hash = (task as u32).wrapping_mul(FIBONACCI_MULTIPLIER);
        (u64::from(hash) * u64::from(self.count)) >> 32 == u64::from(self.index)
    }
}

impl FromStr for Partition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.parse()
            && let Ok(count) = count.parse()
        {
            return Self::new(number, count);
        }
        Err(Error::invalid_parameter("part", format!("{text:?}"), "a fraction such as 2/8"))
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index + 1, self.count)
    }
}

impl serde::Serialize for Partition {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Partition {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
