// What a control belongs to, and whether that is still the same. Other folders import these through this file.
export * from './entries.js';
export * from './heading.js';
export * from './label.js';
export * from './overlay.js';
export * from './same.js';
export * from './scope.js';
export * from './stable.js';
export * from './words.js';
