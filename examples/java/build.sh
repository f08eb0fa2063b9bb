#!/bin/sh
# Generates the client, compiles the bot, and writes ./bot to run it. It uses Debian's grpc-java,
# unless CLASSPATH lists the jars of another release and GRPC_PLUGIN names its protoc plugin.
set -eu
cd "$(dirname "$0")"

fail() { echo "$1" >&2; exit 1; }
plugin=${GRPC_PLUGIN:-grpc_java_plugin}
for tool in javac protoc "$plugin"; do
    command -v "$tool" > /dev/null || fail "$tool is missing; it must be on PATH"
done
for proto in . proto ../proto ../../proto ""; do [ -f "$proto/game.proto" ] && break; done
[ -n "$proto" ] || fail "game.proto is missing; copy it into $PWD"

if [ -z "${CLASSPATH:-}" ]; then
    CLASSPATH=build
    for name in grpc-api grpc-context grpc-core grpc-netty grpc-protobuf grpc-protobuf-lite \
        grpc-stub protobuf guava gson perfmark-api geronimo-annotation-1.3-spec netty-buffer \
        netty-codec netty-codec-http netty-codec-http2 netty-common netty-handler \
        netty-handler-proxy netty-resolver netty-transport; do
        jar=/usr/share/java/$name.jar
        [ -f $jar ] || fail "$jar is missing; install Debian's libgrpc-java, libprotobuf-java,
libnetty-java, libperfmark-java, libgoogle-gson-java and libgeronimo-annotation-1.3-spec-java,
or set CLASSPATH"
        CLASSPATH=$CLASSPATH:$jar
    done
fi

mkdir -p build
protoc -I "$proto" --plugin=protoc-gen-grpc-java="$(command -v "$plugin")" \
    --java_out=build --grpc-java_out=build game.proto
javac -d build -cp "$CLASSPATH" build/game/v1/*.java
javac -d build -cp "build:$CLASSPATH" -Xlint:all,-path,-classfile -Werror Bot.java
printf '#!/bin/sh\nexec java -cp "%s" Bot "$@"\n' "$PWD/build:$CLASSPATH" > bot
chmod +x bot
