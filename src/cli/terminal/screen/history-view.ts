import { ScrollView } from "@earendil-works/pi-tui";

/** The scrolling transcript. It asks for earlier messages as the reader nears its top, and keeps their place. */
export class HistoryView extends ScrollView {
  /** Puts earlier messages above the present ones. Returns whether there were any. */
  loadEarlier: (amount: "page" | "all") => boolean = () => false;
  private laidOutHeight = 0;
  private grewAbove = false;

  load(amount: "page" | "all"): void {
    if (this.loadEarlier(amount)) this.grewAbove = true;
  }

  override scrollBy(lines: number): number {
    const unused = super.scrollBy(lines);
    if (lines < 0) this.loadNearTop();
    return unused;
  }

  override scrollTo(...target: Parameters<ScrollView["scrollTo"]>): void {
    super.scrollTo(...target);
    this.loadNearTop();
  }

  override scrollToStart(): void {
    this.loadEarlier("all");
    this.grewAbove = false;
    super.scrollToStart();
  }

  override updateLayout(contentHeight: number, viewportHeight: number, requestRender: () => void): void {
    super.updateLayout(contentHeight, viewportHeight, requestRender);
    if (this.grewAbove && !this.isFollowingEnd) super.scrollTo(this.scrollTop + contentHeight - this.laidOutHeight);
    this.grewAbove = false;
    this.laidOutHeight = contentHeight;
  }

  private loadNearTop(): void {
    if (this.scrollTop < 2 * this.viewportHeight) this.load("page");
  }
}
