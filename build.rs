//! Generates the messages, their JSON mapping, the client and the server from `proto/game.proto`.

/// The engine alone needs no generated code.
#[cfg(not(feature = "_wire"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}

#[cfg(feature = "_wire")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::path::PathBuf;
    use std::{env, fs};

    println!("cargo::rerun-if-changed=proto/game.proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    // protox stands in for protoc. Source info carries the comments to rustdoc and reflection.
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("game.proto")?;
    let descriptors = compiler.file_descriptor_set();
    let encoded = compiler.encode_file_descriptor_set();
    fs::write(out.join("descriptors.bin"), &encoded)?;

    // These Rust types are public, and the proto may gain fields and variants.
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(cfg!(feature = "client"))
        .type_attribute(".", "#[non_exhaustive]")
        .compile_fds(descriptors.clone())?;
    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .build(&[".game.v1"])?;

    // The server is generated separately, because its handlers take messages that are still encoded.
    let server_out = out.join("server");
    fs::create_dir_all(&server_out)?;
    let mut server = tonic_prost_build::configure()
        .build_client(false)
        .codec_path("crate::server::codec::PassThrough")
        .out_dir(server_out)
        .extern_path(".game.v1", "crate::proto::pb");
    for message in descriptors.file.iter().flat_map(|file| &file.message_type) {
        let name = message.name();
        server = server.extern_path(
            format!(".game.v1.{name}"),
            format!("crate::server::codec::Encoded<crate::proto::pb::{name}>"),
        );
    }
    Ok(server.compile_fds(descriptors)?)
}
