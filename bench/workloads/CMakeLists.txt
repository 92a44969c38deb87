# The target `workloads` builds what workloads.tsv runs. It needs the packages of `scripts/setup bench`.
add_custom_target(workloads)

# The libraries can load plug-ins, which static glibc warns of; no workload does.
set(quiet -Wl,--no-warnings)
rex64_guest(workloads hello SOURCES hello.c FLAGS -O2 -static)
rex64_guest(workloads lua SOURCES lua_host.c FLAGS -O2 -static -I/usr/include/lua5.4 -llua5.4 -lm ${quiet})
rex64_guest(workloads sqlite SOURCES sqlite_host.c FLAGS -O2 -static -lsqlite3 -lm ${quiet})
rex64_guest(workloads zstd SOURCES zstd_host.c FLAGS -O2 -static -lzstd)
rex64_guest(workloads containers SOURCES containers.cpp FLAGS -O2 -static)
rex64_guest(workloads orbits SOURCES orbits.c FLAGS -O2 -static -lm)
rex64_guest(workloads orbits-v3 SOURCES orbits.c FLAGS -O2 -march=x86-64-v3 -static -lm)
rex64_guest(workloads vectors SOURCES vectors.c FLAGS -O3 -static)
rex64_guest(workloads vectors-v3 SOURCES vectors.c FLAGS -O3 -march=x86-64-v3 -static)
rex64_guest(workloads libm SOURCES libm.c FLAGS -O2 -static -lm)
rex64_guest(workloads long-double SOURCES long_double.c FLAGS -O2 -static -lm)
rex64_guest(workloads crypto SOURCES crypto.c FLAGS -O2 -static -lcrypto ${quiet})

set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(
  OUTPUT records
  COMMAND ${CMAKE_COMMAND} -E env CGO_ENABLED=0 GOOS=linux GOARCH=amd64 GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/go-cache
          go build -o records ${here}/records.go
  DEPENDS records.go)
add_custom_command(OUTPUT text.txt COMMAND python3 ${here}/make_text.py text.txt DEPENDS make_text.py)
add_custom_command(OUTPUT busybox bash-static COMMAND ${CMAKE_COMMAND} -E copy /bin/busybox /bin/bash-static .)
add_custom_command(OUTPUT cc1 node COMMAND sh -c [[ln -sf "$(gcc -print-prog-name=cc1)" "$(command -v node)" .]] VERBATIM)
add_custom_command(OUTPUT kernels.i COMMAND gcc -E -O2 ${here}/../training/kernels.c -o kernels.i DEPENDS ../training/kernels.c)
configure_file(words.js . COPYONLY)
configure_file(trees.lua . COPYONLY)
configure_file(workloads.tsv . COPYONLY)
target_sources(workloads PRIVATE records text.txt busybox bash-static cc1 node kernels.i)
