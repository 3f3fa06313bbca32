export * from "../../web/package/fairdeal.js";
