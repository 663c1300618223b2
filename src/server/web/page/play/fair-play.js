// Checks the server's commitment. Browsers withhold `crypto.subtle` over plain HTTP, so the hash is here.
import { find, setText } from "../dom.js";

/** @type {number[]} */
const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

/** @type {(root: number) => number} */
const fractionBits = (root) => ((root % 1) * 2 ** 32) | 0;
/** @type {(word: number, bits: number) => number} */
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** SHA-256 as FIPS 180-4 defines it, in hex. @param {string} text */
export function sha256(text) {
  const bytes = new TextEncoder().encode(text);
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  padded.set([...bytes, 0x80]);
  const message = new DataView(padded.buffer);
  message.setUint32(padded.length - 4, bytes.length * 8);

  let hash = PRIMES.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));
  for (let block = 0; block < padded.length; block += 64) {
    const w = Int32Array.from({ length: 64 }, (_, i) => (i < 16 ? message.getInt32(block + 4 * i) : 0));
    for (let i = 16; i < 64; i++) {
      const [x, y] = [w[i - 15], w[i - 2]];
      const s0 = rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3);
      const s1 = rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10);
      w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    const mixed = PRIMES.reduce(([a, b, c, d, e, f, g, h], prime, i) => {
      const constant = fractionBits(Math.cbrt(prime));
      const t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constant + w[i];
      const t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      return [(t1 + t2) | 0, a, b, c, (d + t1) | 0, e, f, g];
    }, hash);
    hash = hash.map((word, i) => (word + mixed[i]) | 0);
  }
  return hash.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/**
 * @param {string} commit as `STATE` gave it before the first move
 * @param {string} seed as `STATE` gave it after the last
 * @param {string} command the round's `NEW`
 */
export function showFairPlay(commit, seed, command) {
  const isFair = sha256(seed) === commit;
  const details = find("#fair-play");
  details.hidden = false;
  details.dataset.fair = String(isFair);
  const verdict = isFair ? "Fair play checked: the seed matches" : "Check failed: the seed does not match";
  setText(find("summary", details), verdict);
  setText(find("#commit"), commit);
  setText(find("#seed"), seed);
  setText(find("#replay"), `${command} seed=${seed}`);
}
