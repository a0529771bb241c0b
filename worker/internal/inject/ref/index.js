// How the worker and its callers refer to elements. Other folders import these through this file.
export * from './fingerprint.js';
export * from './format.js';
export * from './refs.js';
export * from './serve.js';
export * from './subject.js';
