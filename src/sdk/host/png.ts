import { decode, encode } from "../../core/images/resize.ts";

/** Takes and gives base64. Null for what is no image. */
export async function convertToPng(data: string, mimeType: string): Promise<{ data: string; mimeType: string } | null> {
  if (mimeType === "image/png") return { data, mimeType };
  const image = decode(await import("@silvia-odwyer/photon-node"), Buffer.from(data, "base64"));
  if (!image) return null;
  try {
    return encode(image.get_bytes(), "image/png");
  } finally {
    image.free();
  }
}
