// @ts-ignore because
const a = (b: C<D>) => <e f={/* g */ 1}>// h {/* i */}</e>;
