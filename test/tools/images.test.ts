import { PhotonImage } from "@silvia-odwyer/photon-node";
import { expect, test } from "vitest";
import { resizeImage } from "../../src/core/images/resize.ts";
import { toolsIn } from "./support.ts";

/** White in the top left quarter, and black elsewhere. */
function picture(width, height) {
  const pixels = new Uint32Array(width * height).map((_, at) =>
    at % width < width / 2 && at < (width * height) / 2 ? 0xffffffff : 0xff000000,
  );
  return new PhotonImage(new Uint8Array(pixels.buffer), width, height);
}

test("a small image is passed on untouched, whatever its name", async () => {
  const png = Buffer.from(picture(8, 8).get_bytes());
  const { content } = await toolsIn({ "picture.txt": png }).call("read", { path: "picture.txt" });
  expect(content[1]).toEqual({ type: "image", mimeType: "image/png", data: png.toString("base64") });
});

test("a large image is scaled, and the model is told by how much", async () => {
  const files = { "wide.png": picture(4000, 20).get_bytes() };
  const { content } = await toolsIn(files).call("read", { path: "wide.png" });
  expect(content[0].text).toContain("4000x20 to 2000x10");
  expect(PhotonImage.new_from_base64(content[1].data).get_width()).toBe(2000);
  const unscaled = await toolsIn(files, { read: { autoResizeImages: false } }).call("read", { path: "wide.png" });
  expect(PhotonImage.new_from_base64(unscaled.content[1].data).get_width()).toBe(4000);
});

test("a damaged image is an error, and the next image still works", async () => {
  const png = picture(64, 64).get_bytes();
  const { call } = toolsIn({ "cut.png": png.subarray(0, 60), "whole.png": png });
  await expect(call("read", { path: "cut.png" })).rejects.toThrow("damaged");
  expect((await call("read", { path: "whole.png" })).content[1].type).toBe("image");
});

test("a photograph taken on its side stays upright when it is scaled", async () => {
  const jpeg = picture(80, 40).get_bytes_jpeg(90);
  const turnRight = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  const resized = await resizeImage(Buffer.concat([jpeg.subarray(0, 2), turnRight, jpeg.subarray(2)]), "image/jpeg", {
    maxHeight: 40,
  });
  expect(resized).toMatchObject({ width: 20, height: 40 });
  const pixels = PhotonImage.new_from_base64(resized.data).get_raw_pixels();
  expect([pixels[0] > 128, pixels[19 * 4] > 128]).toEqual([false, true]);
});
