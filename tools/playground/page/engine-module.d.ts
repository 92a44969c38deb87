// What Emscripten makes of engine/exports.cpp. site/build.ts says where it is.
declare module 'engine-module' {
  export interface EngineModule {
    HEAPU8: Uint8Array;
    ccall(name: 'session_handle', result: 'string', types: string[], values: [number, number, number, number]): string;
    _malloc(size: number): number;
    _free(address: number): void;
    _session_new(): number;
    _session_output(session: number): number;
    _session_output_size(session: number): number;
  }

  export default function instantiate(options: {
    instantiateWasm(imports: WebAssembly.Imports, accept: (instance: WebAssembly.Instance) => void): void;
  }): Promise<EngineModule>;
}
