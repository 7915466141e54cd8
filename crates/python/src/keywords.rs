//! Typed access to the keyword arguments of a Python function.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use polysem::Error;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::error::to_exception;
use crate::inputs::call_converter;

/// The arguments of a Python function, by name. One that is `None` or absent has the library's
/// default.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// A type that a keyword can have.
pub trait FromKeyword: Sized {
    /// Describes the valid values, for an error message.
    const EXPECTED: &str;

    fn from_value(value: &Bound<PyAny>) -> Option<Self>;
}

macro_rules! impl_from_keyword {
    ($($expected:literal => $($type:ty),*;)*) => {$($(
        impl FromKeyword for $type {
            const EXPECTED: &str = $expected;

            fn from_value(value: &Bound<PyAny>) -> Option<Self> {
                match value.cast::<PyString>().map(|text| text.to_str()) {
                    // Accept numbers as strings, such as the values of `sys.argv`.
                    Ok(Ok(text)) => text.parse().ok(),
                    // Reject `bool`, which is a subclass of `int`.
                    _ => value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>()),
                }
            }
        }
    )*)*};
}

impl_from_keyword! {
    "a non-negative integer" => u32, u64, usize;
    "a positive integer" => NonZeroUsize;
    "a number" => f32, f64;
    "a string" => String;
    "a path" => PathBuf;
}

impl FromKeyword for bool {
    const EXPECTED: &str = "True or False";

    fn from_value(value: &Bound<PyAny>) -> Option<Self> {
        value.extract().ok()
    }
}

impl<'py> Keywords<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn get_object(&self, name: &'static str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.0.get_item(name)?.filter(|value| !value.is_none()))
    }

    pub fn get<T: FromKeyword>(&self, name: &'static str) -> PyResult<Option<T>> {
        self.get_object(name)?.map(|value| extract_value(name, &value)).transpose()
    }

    pub fn get_or<T: FromKeyword>(&self, name: &'static str, default: T) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or(default))
    }

    pub fn is_true(&self, name: &'static str) -> PyResult<bool> {
        self.get_or(name, false)
    }

    /// Returns the variant of an enum that the keyword names.
    pub fn get_choice<T: FromStr + strum::VariantNames>(
        &self,
        name: &'static str,
    ) -> PyResult<Option<T>> {
        self.get::<String>(name)?.map(|text| parse_choice(name, &text)).transpose()
    }

    /// Returns a string that is one of `choices`.
    pub fn get_literal(&self, name: &'static str, choices: &[&str]) -> PyResult<Option<String>> {
        match self.get::<String>(name)? {
            Some(text) if !choices.contains(&&*text) => Err(reject_choice(name, &text, choices)),
            text => Ok(text),
        }
    }

    /// Returns a value of a type that has a notation, such as the part `2/3`.
    pub fn get_parsed<T: FromStr<Err: ToString>>(&self, name: &'static str) -> PyResult<Option<T>> {
        self.get::<String>(name)?.map(|text| parse_notation(name, &text)).transpose()
    }

    /// Returns one label or several.
    pub fn get_labels(&self, name: &'static str) -> PyResult<Option<Vec<String>>> {
        let convert = |value| call_converter(self.py(), "to_words", (value, name))?.extract();
        self.get_object(name)?.map(convert).transpose()
    }

    /// Like [`get_labels`](Self::get_labels), but a single string is split at its commas.
    pub fn get_terms(&self, name: &'static str) -> PyResult<Vec<String>> {
        let terms = match self.get_object(name)? {
            Some(value) if value.is_instance_of::<PyString>() => {
                value.extract::<&str>()?.split(',').map(|term| term.trim().to_owned()).collect()
            }
            _ => self.get_labels(name)?.unwrap_or_default(),
        };
        Ok(terms.into_iter().filter(|term| !term.trim().is_empty()).collect())
    }

    /// Returns one integer or several.
    pub fn get_integers<T: FromStr<Err: ToString>>(&self, name: &'static str) -> PyResult<Vec<T>> {
        self.get_terms(name)?.iter().map(|term| parse_notation(name, term)).collect()
    }
}

fn extract_value<T: FromKeyword>(name: &'static str, value: &Bound<PyAny>) -> PyResult<T> {
    T::from_value(value).ok_or_else(|| reject_value(name, value, T::EXPECTED))
}

pub fn reject_value(name: &'static str, value: &Bound<PyAny>, expected: &str) -> PyErr {
    to_exception(Error::invalid_parameter(name, format!("{value:?}"), expected))
}

pub fn reject_conflict(name: &str, other_name: &str) -> PyErr {
    PyValueError::new_err(format!("`{name}` cannot be used with `{other_name}`"))
}

fn reject_choice(name: &'static str, text: &str, choices: &[&str]) -> PyErr {
    let message = format!("unknown `{name}` {text:?}; expected one of {}", choices.join(", "));
    PyValueError::new_err(message)
}

pub fn parse_choice<T: FromStr + strum::VariantNames>(
    name: &'static str,
    text: &str,
) -> PyResult<T> {
    text.parse().map_err(|_| reject_choice(name, text, T::VARIANTS))
}

pub fn parse_notation<T: FromStr<Err: ToString>>(name: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error: T::Err| {
        PyValueError::new_err(format!("invalid value {text:?} for `{name}`: {}", error.to_string()))
    })
}
