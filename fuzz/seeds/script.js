/*! Copyright 2026 Example. @license MIT */
// eslint-disable-next-line
const a = `b ${c /* d */} // e`, f = /\/*/; // g
function h() { return /* i
*/ 1 }
