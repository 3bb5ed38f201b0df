// The npm package fast-json-patch, with its validation on.
import jsonpatch from "fast-json-patch";
import { installedVersion, isMain, serveCalls } from "../shared/adapter.mjs";

/** @param {unknown} error */
export const isRefusal = (error) => error instanceof jsonpatch.JsonPatchError;

/** @param {{ document: unknown, patch: import("fast-json-patch").Operation[] }} params */
export const apply = ({ document, patch }) => jsonpatch.applyPatch(document, patch, true).newDocument;

if (isMain(import.meta)) {
  serveCalls(
    { apply },
    {
      isRefusal,
      name: "npm-fast-json-patch",
      version: installedVersion("fast-json-patch"),
      call: "applyPatch(document, patch, true).newDocument",
    },
  );
}
