// Calls the C++ engine.
import instantiate, { type EngineModule } from 'engine-module';

/** The engine has turned a request down, and can take the next. */
export class Refusal extends Error {}

export class Engine {
  readonly #module: EngineModule;
  readonly #session: number;

  private constructor(module: EngineModule) {
    this.#module = module;
    this.#session = module._session_new();
  }

  static async start(compiled: WebAssembly.Module): Promise<Engine> {
    const module = await instantiate({
      instantiateWasm: (imports, accept) => void WebAssembly.instantiate(compiled, imports).then(accept),
    });
    return new Engine(module);
  }

  call(request: object, data: Uint8Array = new Uint8Array()): unknown {
    const text = this.#copyIn(new TextEncoder().encode(`${JSON.stringify(request)}\0`));
    const bytes = this.#copyIn(data);
    const types = ['number', 'number', 'number', 'number'];
    const json = this.#module.ccall('session_handle', 'string', types, [this.#session, text, bytes, data.length]);
    this.#module._free(text);
    this.#module._free(bytes);
    const answer = JSON.parse(json) as { error?: string };
    if (answer.error !== undefined) throw new Refusal(answer.error);
    return answer;
  }

  /** The terminal's bytes that go with the latest view. */
  output(): Uint8Array {
    const start = this.#module._session_output(this.#session) >>> 0;
    return this.#module.HEAPU8.slice(start, start + this.#module._session_output_size(this.#session));
  }

  #copyIn(bytes: Uint8Array): number {
    const address = this.#module._malloc(bytes.length + 1) >>> 0;
    if (address === 0) throw new Refusal('out of memory');
    this.#module.HEAPU8.set(bytes, address);
    return address;
  }
}
