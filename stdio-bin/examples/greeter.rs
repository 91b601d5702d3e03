use picomcp::{Server, Tools};

#[derive(Tools)]
enum Greeter<'a> {
    /// Greets someone by name.
    Greet { name: &'a str },
    /// Adds two integers.
    Add { a: i32, b: i32 },
}

static SERVER: Server = Server::new("greeter", "1.0.0").tools(Greeter::LIST);

fn main() -> std::io::Result<()> {
    picomcp_stdio::serve::<Greeter>(&SERVER, |tool, reply| match tool {
        Greeter::Greet { name } => reply.send(format_args!("Hello, {name}!")),
        Greeter::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
    })
}
