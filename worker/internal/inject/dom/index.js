// The page as it is drawn: its flat tree, boxes and text. Other folders import these through this file.
export * from './bridge.js';
export * from './colour.js';
export * from './cut.js';
export * from './frames.js';
export * from './getter.js';
export * from './ink.js';
export * from './layout.js';
export * from './memo.js';
export * from './problem.js';
export * from './sight.js';
export * from './text.js';
export * from './tree.js';
export * from './weak.js';
export * from './xml.js';
