// Paints the timeline's canvas. Only the lanes in view are drawn.
/* global duration */
/* exported LanePainter, AXIS_HEIGHT, NAME_HEIGHT */
"use strict";

const AXIS_HEIGHT = 24;
const BAR_HEIGHT = 16;
// On a narrow screen, a lane's name is above its bars.
const NAME_HEIGHT = 16;

class LanePainter {
    /** @param {Timeline} view @param {CanvasRenderingContext2D} pen */
    constructor(view, pen) {
        const style = getComputedStyle(view.root);
        this.view = view;
        this.pen = pen;
        this.color = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
        this.themes = view.data.themes.map(this.color);
        this.font = `12px ${style.fontFamily}`;
    }

    paint() {
        const { view, pen } = this;
        const { canvas, laneHeight, dragged } = view;
        const { clientWidth: width, clientHeight: height, scrollTop } = view.scroller;
        canvas.width = width * devicePixelRatio;
        canvas.height = height * devicePixelRatio;
        canvas.style.cssText = `width: ${width}px; height: ${height}px`;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = this.font;
        pen.textBaseline = "middle";
        const first = Math.floor(scrollTop / laneHeight);
        view.lanes.slice(first, first + height / laneHeight + 2).forEach((lane, i) => {
            const top = AXIS_HEIGHT + (first + i) * laneHeight - scrollTop;
            if (lane === view.lane) {
                pen.fillStyle = this.color("picked");
                pen.fillRect(0, top, width, laneHeight);
            }
            this.paintBars(lane, top + laneHeight - 3);
            this.paintName(lane, top + (view.labelWidth ? 11.5 : 9), view.labelWidth || width);
        });
        this.paintAxis(width);
        if (dragged) {
            pen.globalAlpha = 0.2;
            pen.fillStyle = this.color("accent");
            pen.fillRect(dragged[0], 0, dragged[1] - dragged[0], height);
        }
    }

    /** @param {number} width */
    paintAxis(width) {
        const { pen, view: { from, span, plotWidth, labelWidth } } = this;
        const least = span / plotWidth * (labelWidth ? 100 : 70);
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
        pen.fillStyle = this.color("card");
        pen.fillRect(0, 0, width, AXIS_HEIGHT);
        for (let tick = Math.ceil(from / step); tick * step <= from + span; tick++) {
            const x = labelWidth + (tick * step - from) / span * plotWidth;
            const label = tick ? duration(tick * step, step) : "0";
            pen.fillStyle = this.color("rule");
            pen.fillRect(Math.round(x), 4, 1, AXIS_HEIGHT - 4);
            pen.fillStyle = this.color("faint");
            if (x + 5 + pen.measureText(label).width < width) pen.fillText(label, x + 5, 12);
        }
    }

    /** @param {Lane} lane @param {number} bottom */
    paintBars(lane, bottom) {
        const { pen, view } = this;
        const { from, span, plotWidth, labelWidth } = view;
        const scale = plotWidth / span;
        const [top, failed] = [bottom - BAR_HEIGHT, this.color("failed")];
        /** @type {(color: string, start: number, length: number, y: number, h: number) => void} */
        const fill = (color, start, length, y, height) => {
            const left = Math.max(0, (start - from) * scale);
            const right = Math.min(plotWidth, (start + length - from) * scale);
            if (right < left) return;
            pen.fillStyle = color;
            pen.fillRect(labelWidth + left, y, Math.max(1, right - left), height);
        };
        fill(this.color("well"), lane.start, lane.end - lane.start, top, BAR_HEIGHT);
        for (const [start, length, theme, calls, errors, busy, , line] of lane.stretches) {
            if (start + length < from || start > from + span) continue;
            const height = calls === 1 ? BAR_HEIGHT :
                Math.min(BAR_HEIGHT, 2 + (BAR_HEIGHT - 2) * busy / length || 2);
            fill(this.themes[theme], start, length, bottom - height, height);
            if (errors) fill(failed, start, length, bottom, 2);
            const left = Math.max(start, from);
            const room = (Math.min(start + length, from + span) - left) * scale;
            const name = calls === 1 && room > 30 ? line.split("(")[0] : "";
            if (!name || pen.measureText(name).width + 8 > room) continue;
            pen.fillStyle = this.color(view.data.themes[theme] === "wait" ? "text" : "card");
            pen.fillText(name, labelWidth + (left - from) * scale + 4, top + 8.5);
        }
        for (const [time] of lane.signals)
            fill(this.color("signal"), time - 2 / scale, 4 / scale, top - 3, 5);
        if (lane !== view.lane || !view.stretch) return;
        const [start, length] = view.stretch;
        for (const edge of [start - 3 / scale, start + length + 1 / scale])
            fill(this.color("text"), edge, 2 / scale, top - 3, BAR_HEIGHT + 6);
    }

    /** @param {Lane} lane @param {number} y @param {number} width */
    paintName(lane, y, width) {
        const { pen, view } = this;
        const isLeader = view.data.lanes[lane.leader] === lane;
        const indent = isLeader || !view.isWhole ? 0 : 12;
        const room = width - 128 - indent;
        const letters = [...isLeader && lane.command || lane.name].slice(0, room / 3);
        let name = letters.join("");
        while (letters.length && pen.measureText(name).width > room) {
            letters.length = Math.floor(letters.length * Math.min(
                room / pen.measureText(name).width + 0.05, 0.99));
            name = `${letters.join("")}\u2026`;
        }
        pen.fillStyle = this.color("text");
        pen.fillText(name, indent, y);
        pen.textAlign = "right";
        pen.fillText(duration(lane.end - lane.start), width - 10, y);
        pen.fillStyle = this.color("faint");
        pen.fillText(`${lane.tid}`, width - 68, y);
        pen.textAlign = "left";
    }
}
