//! Parses keyword arguments.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::options::choice::{Choice, declare_choices};
use crate::options::contour::{Method, Options};
use crate::options::field::DynamicValue;
use crate::plan::network::Weights;

declare_choices! {
    pub enum Backend {
        #[default]
        Cpu = "cpu",
        Gpu = "gpu",
    }
}

/// Parses the value of the keyword `name`. An underscore may replace a hyphen.
pub fn parse_enum<T: Choice>(name: &str, text: &str) -> PyResult<T> {
    text.replace('_', "-").parse::<T>().map_err(|error| {
        PyValueError::new_err(format!("{name} must be one of {:?}; got {text:?}", error.expected))
    })
}

/// The library's contour options, and the keywords that only Python has.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub options: Options,
    pub weights: Option<Weights>,
    pub backend: Backend,
    pub bgr: bool,
    pub parallel: bool,
}

impl Settings {
    pub fn from_keywords(keywords: &Bound<PyDict>) -> PyResult<Self> {
        let mut settings = Self {
            options: Options::default(),
            weights: None,
            backend: Backend::default(),
            bgr: false,
            parallel: true,
        };
        for (name, value) in keywords {
            settings.apply_keyword(&Keyword { name: name.extract()?, value: &value })?;
        }
        settings.options.validate()?;
        let method = settings.options.method;
        if settings.weights.is_some() && method != Method::Fused {
            let message = format!("weights requires method=\"fused\"; got method=\"{method}\"");
            return Err(PyValueError::new_err(message));
        }
        Ok(settings)
    }

    fn apply_keyword(&mut self, keyword: &Keyword) -> PyResult<()> {
        if self.options.set_by_name(keyword.name, keyword)? {
            return Ok(());
        }
        match keyword.name {
            "weights" => {
                let text: Option<&str> = keyword.value.extract()?;
                self.weights = text.map(str::parse).transpose()?;
            }
            "backend" => self.backend = keyword.to_choice()?,
            "bgr" => self.bgr = keyword.to_bool()?,
            "parallel" => self.parallel = keyword.to_bool()?,
            name => {
                return Err(PyTypeError::new_err(format!("unexpected keyword argument {name:?}")));
            }
        }
        Ok(())
    }
}

/// A keyword argument, which `Options::set_by_name` converts to the type of a field.
struct Keyword<'a, 'py> {
    name: &'a str,
    value: &'a Bound<'py, PyAny>,
}

impl Keyword<'_, '_> {
    /// Adds the keyword's name and value to a `TypeError`, which states neither.
    fn describe_error(&self, error: PyErr, expected: &str) -> PyErr {
        if !error.is_instance_of::<PyTypeError>(self.value.py()) {
            return error;
        }
        PyTypeError::new_err(format!("{} must be {expected}; got {:?}", self.name, self.value))
    }
}

impl DynamicValue for Keyword<'_, '_> {
    type Error = PyErr;

    fn is_none(&self) -> bool {
        self.value.is_none()
    }

    fn to_bool(&self) -> PyResult<bool> {
        self.value.extract().map_err(|error| self.describe_error(error, "a bool"))
    }

    fn to_u32(&self) -> PyResult<u32> {
        let value: i64 =
            self.value.extract().map_err(|error| self.describe_error(error, "an int"))?;
        u32::try_from(value).map_err(|_| {
            PyValueError::new_err(format!("{} is out of range; got {value}", self.name))
        })
    }

    fn to_f64(&self) -> PyResult<f64> {
        self.value.extract().map_err(|error| self.describe_error(error, "a number"))
    }

    fn to_choice<T: Choice>(&self) -> PyResult<T> {
        let text = self.value.extract().map_err(|error| self.describe_error(error, "a str"))?;
        parse_enum(self.name, text)
    }
}
