// What an element is to a person: its role, name and value. Other folders import these through this file.
export * from './caption.js';
export * from './control.js';
export * from './fit.js';
export * from './name.js';
export * from './role.js';
export * from './value.js';
