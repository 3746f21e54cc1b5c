// Text to compressed base64 and back, with the browser's own deflate.

/** @param {string} base64 @param {number} most In bytes. */
export async function inflate(base64, most = Infinity) {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, out) {
      if ((size += chunk.length) > most) out.error(new RangeError("too large"));
      else out.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream.pipeThrough(limit)).text();
}

/** In the alphabet that a URL can hold. @param {string} text */
export async function deflate(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
