//! A server on embassy-usb. Like the RP2040's, this driver never fails a transfer.

use crate::host::{Bus, Wires, wake};
use crate::{HUB, SERVER, Tool};
use embassy_usb::driver::{self, *};
use embassy_usb::{Builder, Config};
use embedded_io_async::Write;
use picomcp::asynch::{Connection, Event, Handler, Reply};
use picomcp::usb::{CdcAcm, State};
use picomcp::{Buffers, Engine, Error, Tables, kind};
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

pub fn device(bus: Bus) {
    let (mut descriptors, mut bos, mut control) = ([0; 128], [0; 16], [0; 64]);
    let mut state = State::default();
    let config = Config::new(0x1209, 1);
    let mut builder = Builder::new(
        bus.clone(),
        config,
        &mut descriptors,
        &mut bos,
        &mut [],
        &mut control,
    );
    let port = CdcAcm::new(&mut builder, &mut state);
    let mut device = builder.build();
    let buffers = Buffers {
        frame: &mut [0; 700],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut tables: Tables = Tables::new(&HUB);
    let mut mcp = Connection::new(port, Engine::new(buffers).tables(&mut tables));
    let server = async {
        loop {
            if let Err(error) = mcp.run(&SERVER, &mut bus.clone()).await {
                crate::hung_up(&bus, error);
            }
        }
    };

    // Two tasks, each polled only when woken, so that a lost wake fails the test.
    let tasks = [(); 2].map(|()| Arc::new(Task(AtomicBool::new(true), thread::current())));
    let (mut device, mut server) = (pin!(device.run()), pin!(server));
    loop {
        bus.exit_if_stopped();
        if tasks[0].0.swap(false, SeqCst) {
            _ = device
                .as_mut()
                .poll(&mut Context::from_waker(&tasks[0].clone().into()));
        } else if tasks[1].0.swap(false, SeqCst) {
            _ = server
                .as_mut()
                .poll(&mut Context::from_waker(&tasks[1].clone().into()));
        } else {
            thread::park();
        }
    }
}

impl Handler for Bus {
    type Tools = Tool<'static>;

    async fn call(
        &mut self,
        tool: Tool<'_>,
        reply: Reply<'_, kind::Call, impl Write>,
    ) -> Result<(), Error> {
        match tool {
            Tool::Echo { text } => reply.send(text).await,
            Tool::Defer => self.with(|wires| {
                wires.deferred = reply.defer();
                Ok(())
            }),
            Tool::Block => {
                self.with(|wires| wires.busy = true);
                self.endpoint(|wires| (!wires.busy).then_some(())).await;
                reply.send("unblocked").await
            }
        }
    }

    async fn event(&mut self, event: Event<'_, impl Write>) -> Result<(), Error> {
        if let Event::Cancelled(ticket) = event {
            self.with(|wires| wires.deferred.take_if(|deferred| *deferred == ticket));
        }
        Ok(())
    }
}

struct Task(AtomicBool, Thread);

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
        self.1.unpark();
    }
}

impl Bus {
    async fn wait<T>(
        &self,
        waker: fn(&mut Wires) -> &mut Option<Waker>,
        mut step: impl FnMut(&mut Wires) -> Option<T>,
    ) -> T {
        poll_fn(|context| {
            self.with(|wires| {
                *waker(wires) = Some(context.waker().clone());
                step(wires).map_or(Poll::Pending, Poll::Ready)
            })
        })
        .await
    }

    async fn endpoint<T>(&self, step: impl FnMut(&mut Wires) -> Option<T>) -> T {
        self.wait(|wires| &mut wires.endpoint_waker, step).await
    }

    fn allocate(&self, direction: Direction, ep_type: EndpointType, max_packet_size: u16) -> Pipe {
        let addr = EndpointAddress::from_parts(ep_type as usize, direction);
        Pipe(
            self.clone(),
            EndpointInfo {
                addr,
                ep_type,
                max_packet_size,
                interval_ms: 0,
            },
        )
    }
}

pub struct Pipe(Bus, EndpointInfo);

impl Driver<'_> for Bus {
    type EndpointOut = Pipe;
    type EndpointIn = Pipe;
    type ControlPipe = Bus;
    type Bus = Bus;

    fn alloc_endpoint_out(
        &mut self,
        kind: EndpointType,
        _: Option<EndpointAddress>,
        size: u16,
        _: u8,
    ) -> Result<Pipe, EndpointAllocError> {
        Ok(self.allocate(Direction::Out, kind, size))
    }

    fn alloc_endpoint_in(
        &mut self,
        kind: EndpointType,
        _: Option<EndpointAddress>,
        size: u16,
        _: u8,
    ) -> Result<Pipe, EndpointAllocError> {
        Ok(self.allocate(Direction::In, kind, size))
    }

    fn start(self, _: u16) -> (Bus, Bus) {
        (self.clone(), self)
    }
}

impl driver::Bus for Bus {
    async fn enable(&mut self) {}

    async fn disable(&mut self) {}

    async fn poll(&mut self) -> driver::Event {
        let reset =
            |wires: &mut Wires| std::mem::take(&mut wires.reset).then_some(driver::Event::Reset);
        self.wait(|wires| &mut wires.control_waker, reset).await
    }

    fn endpoint_set_enabled(&mut self, _: EndpointAddress, enabled: bool) {
        self.with(|wires| {
            wires.enabled = enabled;
            wake(&mut wires.endpoint_waker);
        });
    }

    fn endpoint_set_stalled(&mut self, _: EndpointAddress, _: bool) {}

    fn endpoint_is_stalled(&mut self, _: EndpointAddress) -> bool {
        false
    }

    async fn remote_wakeup(&mut self) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

impl ControlPipe for Bus {
    fn max_packet_size(&self) -> usize {
        64
    }

    async fn setup(&mut self) -> [u8; 8] {
        self.wait(|wires| &mut wires.control_waker, |wires| wires.setup.take())
            .await
    }

    async fn data_out(&mut self, _: &mut [u8], _: bool, _: bool) -> Result<usize, EndpointError> {
        unreachable!("the host's requests have no data")
    }

    async fn data_in(&mut self, _: &[u8], _: bool, _: bool) -> Result<(), EndpointError> {
        unreachable!("the host asks for no data")
    }

    async fn accept(&mut self) {
        self.with(|wires| wires.accepted = true);
    }

    async fn reject(&mut self) {
        panic!("a request was rejected");
    }

    async fn accept_set_address(&mut self, _: u8) {
        self.accept().await;
    }
}

impl Endpoint for Pipe {
    fn info(&self) -> &EndpointInfo {
        &self.1
    }

    async fn wait_enabled(&mut self) {
        self.0.endpoint(|wires| wires.enabled.then_some(())).await;
    }
}

impl EndpointOut for Pipe {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, EndpointError> {
        let packet = self.0.endpoint(|wires| wires.to_device.take()).await;
        buffer[..packet.len()].copy_from_slice(&packet);
        Ok(packet.len())
    }
}

impl EndpointIn for Pipe {
    async fn write(&mut self, packet: &[u8]) -> Result<(), EndpointError> {
        let fill = |wires: &mut Wires| {
            (wires.enabled && wires.to_host.is_none())
                .then(|| wires.to_host = Some(packet.to_vec()))
        };
        self.0.endpoint(fill).await;
        Ok(())
    }
}
