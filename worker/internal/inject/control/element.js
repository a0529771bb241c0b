import { subjectOf } from './subject.js';

/** The element of a ref, for a script to be called with; without a ref, the document. @param {Int} ref @returns {Node} */
export function nodeForScript(ref) {
  return ref ? subjectOf({ ref }).control.el : document;
}
