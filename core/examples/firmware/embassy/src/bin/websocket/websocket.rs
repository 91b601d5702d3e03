//! A WebSocket client on any stream, as a link for messages. edge-ws has the frame format.
//!
//! Whatever is half read or half written is kept in the struct, so every call may be dropped.

use edge_http::ws::{MAX_BASE64_KEY_LEN, MAX_BASE64_KEY_RESPONSE_LEN, NONCE_LEN};
use edge_http::{RequestHeaders, ResponseHeaders};
use edge_ws::{FrameHeader, FrameType};
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use fastrand::Rng;
use picomcp::Part;
use picomcp::asynch::MessageLink;

const MAX_CONTROL_PAYLOAD: usize = 125;
const MAX_SENT_PAYLOAD: usize = 256;
/// Any failure of the socket, and any breach of RFC 6455, ends the connection.
const GONE: ErrorKind = ErrorKind::NotConnected;

pub struct WebSocket<Io> {
    io: Io,
    rng: Rng,
    /// The header that is arriving, and then a control frame's payload.
    head: [u8; FrameHeader::MAX_LEN + MAX_CONTROL_PAYLOAD],
    head_len: usize,
    /// The unread bytes of a data frame, and whether it is its message's last.
    payload: Option<(u64, bool)>,
    is_receiving: bool,
    /// The frame that is going out, and how much of it has gone.
    frame: [u8; FrameHeader::MAX_LEN + MAX_SENT_PAYLOAD],
    frame_len: usize,
    sent: usize,
    is_sending: bool,
}

impl<Io: Read + Write> WebSocket<Io> {
    /// Does the opening handshake. `io` may be a TLS session.
    pub async fn open(mut io: Io, host: &str, path: &str, mut rng: Rng) -> Result<Self, ErrorKind> {
        let (mut nonce, mut key) = ([0; NONCE_LEN], [0; MAX_BASE64_KEY_LEN]);
        rng.fill(&mut nonce);
        let mut request = RequestHeaders::<8>::new();
        request.path = path;
        request
            .headers
            .set_ws_upgrade_request_headers(Some(host), None, None, &nonce, &mut key);
        request.send(false, &mut io).await.map_err(|_| GONE)?;
        io.flush().await.map_err(|_| GONE)?;

        let (mut response, mut head) = (ResponseHeaders::<24>::new(), [0; 1024]);
        // It must read no further than the head, as the first message may follow at once.
        response
            .receive(&mut head, &mut io, true)
            .await
            .map_err(|_| GONE)?;
        if !response.is_ws_upgrade_accepted(&nonce, &mut [0; MAX_BASE64_KEY_RESPONSE_LEN]) {
            return Err(ErrorKind::ConnectionRefused);
        }
        Ok(Self {
            io,
            rng,
            head: [0; _],
            head_len: 0,
            payload: None,
            is_receiving: false,
            frame: [0; _],
            frame_len: 0,
            sent: 0,
            is_sending: false,
        })
    }

    /// Reads a frame's header, and a control frame's payload too. Returns where that begins.
    async fn read_head(&mut self) -> Result<(FrameHeader, usize), ErrorKind> {
        loop {
            let end = match FrameHeader::deserialize(&self.head[..self.head_len]) {
                Err(edge_ws::Error::Incomplete(missing)) => self.head_len + missing,
                Ok((header, start)) if header.mask_key.is_none() => {
                    let end = match header.frame_type {
                        FrameType::Text(_) | FrameType::Binary(_) | FrameType::Continue(_) => start,
                        _ if header.payload_len > MAX_CONTROL_PAYLOAD as u64 => return Err(GONE),
                        _ => start + header.payload_len as usize,
                    };
                    if self.head_len == end {
                        self.head_len = 0;
                        return Ok((header, start));
                    }
                    end
                }
                _ => return Err(GONE),
            };
            self.head_len += read(&mut self.io, &mut self.head[self.head_len..end]).await?;
        }
    }

    /// Makes the frame that goes out next. The one before must have been [drained](Self::drain).
    fn stage(&mut self, frame_type: FrameType, payload: &[u8]) -> Result<(), ErrorKind> {
        let header = FrameHeader {
            frame_type,
            payload_len: payload.len() as u64,
            mask_key: Some(self.rng.u32(..)),
        };
        let start = header.serialize(&mut self.frame).map_err(|_| GONE)?;
        (self.sent, self.frame_len) = (0, start + payload.len());
        let masked = &mut self.frame[start..self.frame_len];
        masked.copy_from_slice(payload);
        header.mask(masked, 0);
        Ok(())
    }

    async fn drain(&mut self) -> Result<(), ErrorKind> {
        while let rest @ [_, ..] = &self.frame[self.sent..self.frame_len] {
            self.sent += self
                .io
                .write(rest)
                .await
                .ok()
                .filter(|&count| count > 0)
                .ok_or(GONE)?;
        }
        Ok(())
    }
}

async fn read(io: &mut impl Read, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
    io.read(buffer)
        .await
        .ok()
        .filter(|&count| count > 0)
        .ok_or(GONE)
}

impl<Io> ErrorType for WebSocket<Io> {
    type Error = ErrorKind;
}

impl<Io: Read + Write> MessageLink for WebSocket<Io> {
    async fn read_part(&mut self, buffer: &mut [u8]) -> Result<Part, ErrorKind> {
        loop {
            if let Some((left, is_final)) = self.payload {
                let count = match left.min(buffer.len() as u64) as usize {
                    0 => 0,
                    len => read(&mut self.io, &mut buffer[..len]).await?,
                };
                let left = left - count as u64;
                self.payload = (left > 0).then_some((left, is_final));
                return Ok(match is_final && left == 0 {
                    true => Part::Last(count),
                    false => Part::More(count),
                });
            }
            // This sends the last pong, and makes room for the next.
            self.flush().await?;
            let (header, start) = self.read_head().await?;
            let head = self.head;
            let control = || &head[start..start + header.payload_len as usize];
            match (header.frame_type, self.is_receiving) {
                (FrameType::Ping, _) => self.stage(FrameType::Pong, control())?,
                (FrameType::Pong, _) => {}
                (FrameType::Close, _) => {
                    self.stage(FrameType::Close, control())?;
                    self.flush().await?;
                    return Err(GONE);
                }
                (FrameType::Text(_) | FrameType::Binary(_), false)
                | (FrameType::Continue(_), true) => {
                    self.is_receiving = !header.frame_type.is_final();
                    self.payload = Some((header.payload_len, !self.is_receiving));
                }
                _ => return Err(GONE),
            }
        }
    }

    async fn write_part(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, ErrorKind> {
        self.drain().await?;
        let part = bytes.get(..MAX_SENT_PAYLOAD).unwrap_or(bytes);
        let is_final = is_last && part.len() == bytes.len();
        let frame_type = match core::mem::replace(&mut self.is_sending, !is_final) {
            true => FrameType::Continue(is_final),
            false => FrameType::Text(!is_final),
        };
        self.stage(frame_type, part)?;
        Ok(part.len())
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        if self.frame_len > 0 {
            self.drain().await?;
            self.io.flush().await.map_err(|_| GONE)?;
            (self.sent, self.frame_len) = (0, 0);
        }
        Ok(())
    }
}
