//! State that a client carries but cannot change.
//!
//! A sealed state is a header in Base64 and then the application's text. The header holds a format
//! byte, the expiry and a serial number (both big-endian), and an HMAC-SHA256 of those, the text,
//! the principal, the method, the name or URI, and the arguments.

use super::{Ask, Question};
use crate::json::{Encoder, Kind, Value};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::request::Request;
use crate::wire::envelope::Member;
use base64ct::{Base64, Encoding};
use hmac_sha256::HMAC;

const FORMAT: u8 = 1;
const CLAIMS: usize = 1 + 8 + 4;
const TAG: usize = 32;
const HEADER_TEXT: usize = (CLAIMS + TAG) / 3 * 4;
/// Down to this depth, the order of an object's members makes no difference. It bounds the stack.
const UNORDERED_DEPTH: usize = 4;

pub(super) type Header = [u8; CLAIMS + TAG];
type Tag = [u8; TAG];

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum Rejection {
    Foreign,
    Expired,
    Spent,
}

impl Rejection {
    pub(super) fn error(self) -> Refusal<'static> {
        static REJECTED: ErrorTemplate = ErrorTemplate::bad_params("requestState is refused: ");
        REJECTED.about(match self {
            Self::Foreign => "it was changed, or belongs to another request, caller or key",
            Self::Expired => "it has expired; send the request again without it",
            Self::Spent => "it was used already, or too many were issued since",
        })
    }
}

/// Signs `requestState`, and binds it to a time, a principal and a request with its arguments.
///
/// The client can read the state but not change it. It opens in any process that has the key. Times
/// are in seconds, on a clock that those processes share. If the clock starts over at boot, take a
/// fresh key at boot too.
///
/// With `ONCE` above zero a state opens only once, and only on the seal that issued it, which
/// remembers that many unopened ones. Use that for actuators.
pub struct Seal<'k, const ONCE: usize = 0> {
    key: &'k [u8; 32],
    lifetime: u32,
    serial: u32,
    /// The start of each unopened tag, oldest first.
    unopened: heapless::Vec<[u8; 8], ONCE>,
}

impl<'k> Seal<'k> {
    /// A seal whose states last five minutes. The key must be random and secret.
    pub const fn new(key: &'k [u8; 32]) -> Self {
        Self {
            key,
            lifetime: 300,
            serial: 0,
            unopened: heapless::Vec::new(),
        }
    }

    /// Lets each state open only once, with room for `ONCE` unopened ones.
    pub fn single_use<const ONCE: usize>(self) -> Seal<'k, ONCE> {
        const {
            assert!(
                ONCE > 0,
                "a single-use seal needs room for at least one state"
            )
        };
        Seal {
            key: self.key,
            lifetime: self.lifetime,
            serial: self.serial,
            unopened: heapless::Vec::new(),
        }
    }
}

#[allow(clippy::result_large_err, reason = "there is no heap to box it on")]
impl<const ONCE: usize> Seal<'_, ONCE> {
    /// Sets how many seconds a state lasts.
    pub const fn lifetime(mut self, seconds: u32) -> Self {
        self.lifetime = seconds;
        self
    }

    /// Seals the [state](Ask::state) of `ask`, which is empty if it has none.
    pub fn seal<'a>(
        &mut self,
        request: &Request<'_>,
        now: u64,
        ask: impl Into<Ask<'a>>,
    ) -> Ask<'a> {
        let ask: Ask<'a> = ask.into();
        let state = ask.plain_state();
        self.serial = self.serial.wrapping_add(1);
        let expiry = now.saturating_add(self.lifetime.into());
        let claims = [FORMAT]
            .into_iter()
            .chain(expiry.to_be_bytes())
            .chain(self.serial.to_be_bytes());
        let mut header = [0; CLAIMS + TAG];
        header
            .iter_mut()
            .zip(claims)
            .for_each(|(slot, byte)| *slot = byte);
        let tag = self.sign(&header, request, state).finalize();
        header
            .iter_mut()
            .skip(CLAIMS)
            .zip(tag)
            .for_each(|(slot, byte)| *slot = byte);
        if self.unopened.is_full() {
            self.forget(0);
        }
        _ = self.unopened.push(fingerprint(&header));
        let mut ask = ask.state(state);
        ask.seal = Some(Ok(header));
        ask
    }

    /// The state that was sealed, or `None` in the first round. Send the `Err`: it is error -32602.
    pub fn open<'a>(
        &mut self,
        request: &Request<'a>,
        now: u64,
    ) -> Result<Option<&'a str>, Ask<'static>> {
        let sealed = request
            .params()
            .get("requestState")
            .filter(|sealed| !sealed.is_null());
        let opened = sealed
            .map(|sealed| self.verify(sealed, request, now))
            .transpose();
        opened.map_err(|rejection| {
            let mut refusal = Ask::new(&[]);
            refusal.seal = Some(Err(rejection));
            refusal
        })
    }

    /// Like [`Request::confirm`], but a yes counts only with the state of this seal's own question.
    /// It [opens](Self::open) the state itself.
    pub fn confirm<'m>(
        &mut self,
        request: &Request<'_>,
        now: u64,
        message: &'m str,
    ) -> Result<bool, Ask<'m>> {
        let was_asked = self.open(request, now)? == Some(message);
        match request.confirm(message) {
            Ok(confirmed) if was_asked => Ok(confirmed),
            _ => {
                let ask = Ask::from(Question::confirmation(message)).state(message);
                Err(self.seal(request, now, ask))
            }
        }
    }

    fn verify<'a>(
        &mut self,
        sealed: Value<'a>,
        request: &Request<'_>,
        now: u64,
    ) -> Result<&'a str, Rejection> {
        let parts = sealed
            .as_str()
            .and_then(|sealed| sealed.split_at_checked(HEADER_TEXT));
        let (text, state) = parts.ok_or(Rejection::Foreign)?;
        let mut header = [0; CLAIMS + TAG];
        let decoded =
            Base64::decode(text, &mut header).is_ok_and(|bytes| bytes.len() == CLAIMS + TAG);
        let [format, a, b, c, d, e, f, g, h, _, _, _, _, tag @ ..] = header;
        if !decoded || format != FORMAT || !self.sign(&header, request, state).finalize_verify(&tag)
        {
            return Err(Rejection::Foreign);
        }
        if now >= u64::from_be_bytes([a, b, c, d, e, f, g, h]) {
            return Err(Rejection::Expired);
        }
        if ONCE > 0 {
            let place = self
                .unopened
                .iter()
                .position(|known| *known == fingerprint(&header));
            self.forget(place.ok_or(Rejection::Spent)?);
        }
        Ok(state)
    }

    fn forget(&mut self, place: usize) {
        let mut places = 0..;
        self.unopened.retain(|_| places.next() != Some(place));
    }

    /// Every use of the key begins with a byte of its own, so that none can pass for another.
    fn mac(&self, domain: u8) -> HMAC {
        let mut mac = HMAC::new(self.key);
        mac.update([domain].as_slice());
        mac
    }

    fn sign(&self, header: &Header, request: &Request<'_>, state: &str) -> HMAC {
        let arguments = self.digest(request.arguments(), UNORDERED_DEPTH);
        let mut mac = self.mac(b's');
        mac.update(&header[..CLAIMS]);
        mac.update(arguments.as_slice());
        for text in [
            state,
            request.principal(),
            request.method(),
            request.string(Member::Name),
            request.uri(),
        ] {
            mac.update((text.len() as u64).to_be_bytes().as_slice());
            mac.update(text.as_bytes());
        }
        mac
    }

    /// Stands for `value` however it is spaced, escaped or ordered.
    fn digest(&self, value: Value<'_>, depth: usize) -> Tag {
        let kind = if depth == 0 { Kind::Null } else { value.kind() };
        let mut combined = Tag::default();
        if kind == Kind::Array {
            for item in value.as_array().into_iter().flatten() {
                combined = self.tag(b'i', &self.digest(item, depth - 1), &combined);
            }
        } else if kind == Kind::Object {
            // The terms are keyed and never shown, so nobody can pick others with the same sum.
            for (name, member) in value.as_object().into_iter().flatten() {
                add(
                    &mut combined,
                    &self.tag(b'm', &self.digest(member, depth - 1), name.as_bytes()),
                );
            }
        } else if let Some(integer) = value.as_number().and_then(|number| number.to_i64()) {
            return self.tag(b'n', &combined, &integer.to_be_bytes());
        } else {
            return self.digest_text(value);
        }
        self.tag(
            if kind == Kind::Array { b'a' } else { b'o' },
            &combined,
            &[],
        )
    }

    #[inline(never)]
    fn tag(&self, domain: u8, digest: &Tag, more: &[u8]) -> Tag {
        let mut mac = self.mac(domain);
        mac.update(digest.as_slice());
        mac.update(more);
        mac.finalize()
    }

    #[inline(never)]
    fn digest_text(&self, value: Value<'_>) -> Tag {
        let mut mac = self.mac(b't');
        let mut encoder = Encoder::new(&value);
        while let Ok(Some(chunk)) = encoder.next_chunk(&mut [0; 32]) {
            mac.update(chunk);
        }
        mac.finalize()
    }
}

fn fingerprint(header: &Header) -> [u8; 8] {
    header.last_chunk().copied().unwrap_or_default()
}

fn add(sum: &mut Tag, term: &Tag) {
    let mut carry = 0;
    for (slot, byte) in sum.iter_mut().zip(term) {
        carry += u16::from(*slot) + u16::from(*byte);
        *slot = carry as u8;
        carry >>= 8;
    }
}
