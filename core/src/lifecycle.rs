//! The table of deprecated and removed features.
