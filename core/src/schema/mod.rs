//! Const JSON Schemas and their validator.
