import plumbline from "./index.cjs";

export const { bind, context, Rejected, serve, skip } = plumbline;
