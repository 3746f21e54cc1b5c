// Text to compressed base64 and back, with the browser's own deflate.

/** @param {string} base64 @param {number} most In bytes. */
export async function inflate(base64, most = Infinity) {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  // Through a Response, Firefox would report a damaged stream even where it is caught.
  const [reader, decoder] = [stream.getReader(), new TextDecoder()];
  let [text, size] = ["", 0];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    if ((size += read.value.length) > most) throw new RangeError("too large");
    text += decoder.decode(read.value, { stream: true });
  }
  return text + decoder.decode();
}

/** In the alphabet that a URL can hold. @param {string} text */
export async function deflate(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
