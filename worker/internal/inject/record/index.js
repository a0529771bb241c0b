// What a control belongs to, and whether that is still the same. Other folders import these through this file.
export * from './fieldrow.js';
export * from './heading.js';
export * from './record.js';
export * from './same.js';
export * from './siblings.js';
export * from './status.js';
export * from './typing.js';
export * from './volatility.js';
export * from './words.js';
