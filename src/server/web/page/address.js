// The address of the play page for people at other machines, and its QR code.

/**
 * @typedef {object} Site
 * @property {string} join the command for a terminal
 * @property {string} play
 * @property {boolean} is_public the operator gave that address; otherwise the server guessed it
 */

/**
 * The address by which this page came is known to work, unless it means "this machine".
 * @param {Partial<Site>} site
 */
export function playAddress({ play, is_public: isPublic }) {
  const isLocal = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(location.hostname);
  return ((isPublic || isLocal) && play) || new URL("play", location.href).href;
}

/** The address of an image. @param {string} url one on this server */
export const qrCode = (url) => `qr.svg?${new URLSearchParams({ url })}`;
