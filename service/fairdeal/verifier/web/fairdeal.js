// Programs may import the package from this path too. Its sources are in ../../web/package/.

export * from "../../web/package/fairdeal.js";
