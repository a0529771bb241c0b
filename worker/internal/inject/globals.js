/** @typedef {number} Int a whole number, for Go's sake. This file is no module, so all others see it. */
