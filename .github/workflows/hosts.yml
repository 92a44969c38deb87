name: Hosts
on: [push, pull_request]
permissions:
  contents: read

jobs:
  posix:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      - run: cmake --preset package -DREX64_FETCH_DEPENDENCIES=ON
      - run: cmake --build --preset package
      - run: cpack --preset package
      - uses: actions/upload-artifact@v4
        with:
          name: rex64-${{ matrix.runner }}
          path: build/package/rex64-*.tar.gz

  cross:
    strategy:
      fail-fast: false
      matrix:
        host: [linux-riscv64, windows, wasm, freebsd]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/cross ${{ matrix.host }}
      - run: cpack --config build/${{ matrix.host }}/CPackConfig.cmake -B build/packages
      - uses: actions/upload-artifact@v4
        with:
          name: rex64-${{ matrix.host }}
          path: build/packages/rex64-*.tar.gz
      - name: Record what Linux prints, for the Windows runner
        if: matrix.host == 'windows'
        run: tests/hosts/bundle.sh pack build/windows build/bundle
      - if: matrix.host == 'windows'
        uses: actions/upload-artifact@v4
        with:
          name: windows-tests
          path: build/bundle

  windows:
    needs: cross
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows-tests
      - run: bash bundle.sh check
