import type { ImageContent } from "@earendil-works/pi-ai";
import type { PhotonImage } from "@silvia-odwyer/photon-node";
import { imageMeta } from "image-meta";
import { PierError } from "../../base/errors.ts";

type Photon = typeof import("@silvia-odwyer/photon-node");

/** `maxBytes` is the size in base64, which is what providers count. */
export type ImageResizeOptions = Partial<Record<"maxWidth" | "maxHeight" | "maxBytes" | "jpegQuality", number>>;

export interface ResizedImage extends Record<"width" | "height" | "originalWidth" | "originalHeight", number> {
  /** In base64. */
  data: string;
  mimeType: string;
  wasResized: boolean;
}

const DEFAULTS = { maxWidth: 2000, maxHeight: 2000, maxBytes: 4.5 * 1024 * 1024, jpegQuality: 80 };
/** A small file can claim an enormous canvas. */
const MAX_PIXELS = 100_000_000;
const ACCEPTED_BY_MODELS = /^image\/(png|jpeg|gif|webp)$/;

/** Applies an EXIF orientation, which encoding would otherwise drop. 5 to 8 are 1 to 4 of the transposed picture. */
function turnUpright(photon: Photon, image: PhotonImage, orientation: number): PhotonImage {
  let upright = image;
  if (orientation >= 5) {
    const [width, height] = [image.get_width(), image.get_height()];
    const pixels = new Uint32Array(image.get_raw_pixels().buffer);
    const transposed = pixels.map((_, index) => pixels[(index % height) * width + Math.floor(index / height)] ?? 0);
    upright = new photon.PhotonImage(new Uint8Array(transposed.buffer), height, width);
    image.free();
  }
  if ([2, 3, 6, 7].includes(orientation)) photon.fliph(upright);
  if ([3, 4, 7, 8].includes(orientation)) photon.flipv(upright);
  return upright;
}

export function decode(photon: Photon, bytes: Uint8Array): PhotonImage | undefined {
  try {
    const { width = 0, height = 0, orientation = 1 } = imageMeta(bytes);
    if (Math.abs(width * height) > MAX_PIXELS) return undefined;
    return turnUpright(photon, photon.PhotonImage.new_from_byteslice(bytes), orientation);
  } catch {
    return undefined;
  }
}

export function encode(bytes: Uint8Array, mimeType: string): Pick<ResizedImage, "data" | "mimeType"> {
  return { data: Buffer.from(bytes).toString("base64"), mimeType };
}

/** Scales an image down until it is within the limits. Null if it cannot be decoded, or cannot be made to fit. */
export async function resizeImage(
  bytes: Uint8Array,
  mimeType: string,
  options: ImageResizeOptions = {},
): Promise<ResizedImage | null> {
  const limit = (name: keyof ImageResizeOptions): number => options[name] ?? DEFAULTS[name];
  const photon = await import("@silvia-odwyer/photon-node");
  const image = decode(photon, bytes);
  if (!image) return null;
  try {
    const [originalWidth, originalHeight] = [image.get_width(), image.get_height()];
    const original = { originalWidth, originalHeight, width: originalWidth, height: originalHeight };
    const fits = (encoded: Uint8Array): boolean => Math.ceil(encoded.length / 3) * 4 <= limit("maxBytes");
    let scale = Math.min(1, limit("maxWidth") / originalWidth, limit("maxHeight") / originalHeight);
    if (scale === 1 && fits(bytes) && ACCEPTED_BY_MODELS.test(mimeType))
      return { ...encode(bytes, mimeType), ...original, wasResized: false };
    for (; scale * Math.max(originalWidth, originalHeight) >= 1; scale *= 0.7) {
      const [width, height] = [originalWidth, originalHeight].map((side) => Math.max(1, Math.round(side * scale))) as [
        number,
        number,
      ];
      const scaled = photon.resize(image, width, height, photon.SamplingFilter.CatmullRom);
      // PNG keeps text sharp and backgrounds clear. A photograph gains nothing from it.
      const png = mimeType === "image/jpeg" ? undefined : scaled.get_bytes();
      const encoded = png && fits(png) ? png : scaled.get_bytes_jpeg(limit("jpegQuality"));
      scaled.free();
      if (fits(encoded))
        return {
          ...encode(encoded, encoded === png ? "image/png" : "image/jpeg"),
          ...original,
          width,
          height,
          wasResized: scale < 1,
        };
    }
    return null;
  } finally {
    image.free();
  }
}

/** Lets the model turn what it sees into positions in the original. */
export function formatDimensionNote(image: ResizedImage): string | undefined {
  if (!image.wasResized) return undefined;
  const { width, height, originalWidth, originalHeight } = image;
  return `[Scaled from ${originalWidth}x${originalHeight} to ${width}x${height}. One pixel here is ${(originalWidth / width).toFixed(2)} in the original.]`;
}

/** An image as a model should get it. A damaged one is refused, since it would make every later request fail. */
export async function prepareImage(
  bytes: Uint8Array,
  mimeType: string,
  { autoResize = true, ...limits }: ImageResizeOptions & { autoResize?: boolean } = {},
): Promise<{ image: ImageContent; note?: string }> {
  const resized = await resizeImage(
    bytes,
    mimeType,
    autoResize ? limits : { maxWidth: Infinity, maxHeight: Infinity, maxBytes: Infinity },
  );
  if (!resized) {
    throw new PierError("BAD_IMAGE", `the image is damaged, or has more than ${MAX_PIXELS / 1e6} megapixels`, {
      hint: "save it again as a smaller PNG or JPEG",
    });
  }
  return {
    image: { type: "image", data: resized.data, mimeType: resized.mimeType },
    note: formatDimensionNote(resized),
  };
}
