//! What the application gets of an upload.

/// The next part of a tool's [streamed argument](crate::Uploads).
///
/// Its request is still arriving and may yet be refused, so nothing should be committed.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Upload<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// How many bytes came before these. Every upload has a piece at 0, even an empty one.
    pub offset: usize,
    /// The decoded bytes. There may be any number, up to the length of the frame buffer.
    pub bytes: &'a [u8],
}
