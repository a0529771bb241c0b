/** A failure for the caller to see. The worker turns it into an error of the same code. */
export class Problem extends Error {
  /**
   * @param {string} code @param {string} message @param {string} hint
   * @param {boolean} [retryable] waiting may cure it
   */
  constructor(code, message, hint, retryable = false) {
    super(message);
    this.problem = { code, message, hint, retryable };
  }
}
