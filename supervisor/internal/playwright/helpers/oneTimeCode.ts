import { createHmac } from 'node:crypto';

/** The current code for a base32 seed or an otpauth:// address (RFC 6238). */
export function oneTimeCode(seed: string) {
  const given = /^otpauth:/i.test(seed) ? new URL(seed).searchParams : new URLSearchParams({ secret: seed });
  const bits = [...given.get('secret')!.toUpperCase().replace(/[\s=]/g, '')]
    .map(char => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(char).toString(2).padStart(5, '0')).join('');
  const key = Uint8Array.from(bits.match(/.{8}/g)!, byte => parseInt(byte, 2));
  const counter = new DataView(new ArrayBuffer(8));
  counter.setUint32(4, Date.now() / 1000 / Number(given.get('period') ?? 30));
  const hash = createHmac(given.get('algorithm') ?? 'sha1', key).update(counter).digest();
  const digits = Number(given.get('digits') ?? 6);
  return String((hash.readUInt32BE(hash[hash.length - 1] & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, '0');
}
