// The functions that Go calls in the isolated world. Whatever they do not reach is left out of the bundle.
export { pointInParent } from './action/aim.js';
export {
  beginChoice, describeChosen, endChoice, findOption, findUnwanted, hasOption, leaveList, listField, listStaysOpen, listToOpen,
  listToOpenByKey, readChoice,
} from './action/choice.js';
export { endDrag } from './action/drag.js';
export { commitEdit, editedFields, resumeEdit } from './action/edits.js';
export { credentialField, fieldToCompose, pasteIntoEditor, prepareFill, prepareKeys, readBack } from './action/field.js';
export { blockInput, concludeGuard, disarmGuard } from './action/guard.js';
export { makeFrameInert, releaseInertFrames } from './action/inert.js';
export { readText, searchVisibleText, stateOf } from './action/inspect.js';
export { aim, beginUntargetedInput, prepareCheck, readChecked } from './action/pointer.js';
export { guardRecipient, recipientOf, submissionOfSubject, untargetedRecipient } from './action/recipient.js';
export { scrollRegion } from './action/scroll.js';
export { beginBatch, isBusy, settle, waitFrames } from './action/settle.js';
export { submissionOf } from './action/submission.js';
export { clearFiles, concludeUpload, fileInput, watchUpload } from './action/upload.js';
export { controlBoxes, framePlace, pictureBox } from './capture/boxes.js';
export { applyMask, guardMask, hideSecrets, inspectMask, maskDrawn, printsOtherProcesses, removeMask } from './capture/mask.js';
export { markSecret, unmarkSecret } from './control/value.js';
export { adoptRoots, documentToSearch } from './dom/bridge.js';
export { adoptFrame, documentTitle, framesShown, showsFrame } from './dom/frames.js';
export { afterFrames, realScreen } from './dom/layout.js';
export { contentLinks, contentMarkup, contentText } from './extract/content.js';
export { readFields } from './extract/fields.js';
export { contentTable, contentTables, describeTable } from './extract/table.js';
export { candidatesToChoose } from './locate/candidates.js';
export { disputedNames, namesOf } from './locate/naming.js';
export { checkSelectors, matchSelector } from './locate/selector.js';
export { describeMatch, matchTarget } from './locate/target.js';
export { serve } from './ref/serve.js';
export { nodeForScript, requireSubject } from './ref/subject.js';
export { findLines, framesShownIn, listScrollers, scrollList } from './snapshot/find.js';
export { snapshot, warmUp } from './snapshot/snapshot.js';
