type A = { b: number /* c */ }; // d
