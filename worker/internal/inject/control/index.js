// What an element is to a person: its role, name and value. Other folders import these through this file.
export * from './caption.js';
export * from './chip.js';
export * from './code.js';
export * from './composite.js';
export * from './control.js';
export * from './editor.js';
export * from './fit.js';
export * from './generated.js';
export * from './hint.js';
export * from './name.js';
export * from './partial.js';
export * from './proxy.js';
export * from './purpose.js';
export * from './role.js';
export * from './switch.js';
export * from './unseen.js';
export * from './value.js';
